"""What a hand-out says about itself: whose it is, which assignment, and in which format."""

import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from nbformat import NotebookNode

FORMAT = 1
LINE = "Student `{student_id}` · assignment `{assignment}` · numbers `{numbers}` · format {format}"
PATTERN = re.compile(
    r"Student `(?P<student_id>[^`]{1,400})` \S+ assignment `(?P<assignment>[\w-]{1,80})` \S+ "
    r"numbers `(?P<numbers>\w{1,80})` \S+ format (?P<format>[0-9]{1,9})"
)


@dataclass(frozen=True)
class Stamp:
    assignment: str
    student_id: str
    numbers: str  # a fingerprint of the student's own numbers
    format: int = FORMAT

    def put_on(self, notebook: NotebookNode) -> None:
        """In the metadata, and under the title, which outlasts an editor or a cut-off upload."""
        notebook.metadata["treebook"] = asdict(self)
        first = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
        title, _, rest = first.source.partition("\n")
        first.source = f"{title}\n\n{LINE.format(**asdict(self))}\n{rest}"

    @classmethod
    def find(cls, metadata: Any, text: str) -> "Stamp | None":
        """The stamp in a notebook's metadata, or else in its text."""
        stored = metadata.get("treebook") if isinstance(metadata, dict) else None
        found: Any
        for found in stored, PATTERN.search(text):
            with suppress(KeyError, TypeError, ValueError, OverflowError):
                a, b, c = (str(found[key])[:80] for key in ("assignment", "student_id", "numbers"))
                return cls(a, b, c, int(found["format"]))
        return None
