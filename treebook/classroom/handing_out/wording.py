"""Grade a hand-out in the words that it was handed out in.

Grading tells a student's text from the master's by comparing them, so a reworded master would make
old hand-outs look written in, and stored work look changed. A master therefore lists its earlier
wordings in its metadata, newest first. Each maps a phrase to the one that it replaced.
"""

import copy
from collections.abc import Iterable, Iterator

from nbformat import NotebookNode

KEY = "earlier_wordings"


def as_handed_out(key: NotebookNode, texts: Iterable[str]) -> NotebookNode:
    """`key` in the wording that has the most lines of these cells, or the newest of several."""
    lines = _lines(texts)
    return max(_wordings(key), key=lambda k: len(lines & _lines(c.source for c in k.cells)))


def _wordings(key: NotebookNode) -> Iterator[NotebookNode]:
    key = copy.deepcopy(key)
    earlier = key.metadata.pop(KEY, [])
    yield key
    for phrases in earlier:
        key = copy.deepcopy(key)
        for cell in key.cells:
            for now, before in phrases.items():
                cell.source = cell.source.replace(now, before)
        yield key


def _lines(texts: Iterable[str]) -> set[str]:
    return {line.strip() for text in texts for line in text.splitlines()}
