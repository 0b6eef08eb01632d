"""Chapter 15's scoreboard on more tables, from the chapter's own code."""

import time
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

CHAPTER = Path(__file__).parents[1] / "notebooks" / "15-scoreboard.ipynb"
SEEDS = range(10, 60)  # the chapter uses 0 to 9


def definitions() -> dict[str, Any]:
    """What the cells tagged `scoreboard` define: the traps, the methods and the rule."""
    names: dict[str, Any] = {}
    for cell in nbformat.read(CHAPTER, 4).cells:
        if "scoreboard" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    return names


def longer_run() -> bool:
    """Print how often each method is fooled. The target is that none is safe from every trap."""
    book, start, board = definitions(), time.process_time(), {}
    for name, (trap, shuffle) in book["TRAPS"].items():
        tables = [book["trial"](trap, seed, shuffle=shuffle) for seed in SEEDS]
        board[name] = sum(map(book["fooled"], tables))
    table = pd.DataFrame(board).T
    print(f"Times fooled in {len(SEEDS)} tables, {time.process_time() - start:.0f} s of CPU")
    print(table.to_string(), flush=True)
    return bool((table.drop("a leak").max() > len(SEEDS) / 2).all())
