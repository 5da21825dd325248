"""Hand out and grade the assignments. README.md is the guide."""

from .release import write_assignments

__all__ = ["write_assignments"]
