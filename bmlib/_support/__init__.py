"""Checks, limits, files and bookkeeping: nothing here is in the paper."""
