"""Chapter 11's audit: the book's methods, run together on one table. Start at `run.py`."""

from treekit.auditing.run import audit

__all__ = ["audit"]
