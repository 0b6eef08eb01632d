"""Read a table as people really save it. `reader.py` shows the steps in order."""

from treekit.tables.advice import Advice, MissingColumn, Option, Refusal, Spelling
from treekit.tables.reader import read_table
from treekit.tables.values import typed

__all__ = ["Advice", "MissingColumn", "Option", "Refusal", "Spelling", "read_table", "typed"]
