"""Keep `helpers.draw_tree` and its like working, though they live in `treekit`.

This is the only file here that imports `treekit`, and it does so only when asked for such a name.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import helpers

if TYPE_CHECKING:
    from treekit import *  # noqa: F403


def find(name: str) -> Any:
    """What Python calls for a name that `helpers` does not have."""
    if name not in helpers.__all__:
        raise AttributeError(f"module 'helpers' has no attribute {name!r}")
    import treekit

    return getattr(treekit, name)


def read_titanic(path: str | Path, features: list[str]) -> pd.DataFrame:
    """Your own copy of train.csv may be saved in any way, so it needs the table reader."""
    from treekit import tables

    return tables.read_titanic(path, features)
