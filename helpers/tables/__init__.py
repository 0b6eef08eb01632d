"""Read a table as people really save it. `reader.py` shows the steps in order."""

from helpers.tables.reader import read_table

__all__ = ["read_table"]
