"""Quicker ways to do what the plain code does. Each is tested against it."""
