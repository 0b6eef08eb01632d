"""What a hand-out says about itself: whose it is, which assignment, and in which format."""

import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from nbformat import NotebookNode

from treekit.language import ENGLISH

FORMAT = 1
LINE = "Student `{student_id}` · assignment `{assignment}` · numbers `{numbers}` · format {format}"
PATTERN = re.compile(
    r"Student `(?P<student_id>[^`]{1,400})` \S+ assignment `(?P<assignment>[\w-]{1,80})` \S+ "
    r"numbers `(?P<numbers>\w{1,80})` \S+ format (?P<format>[0-9]{1,9})"
    r"(?: \S+ language `(?P<language>[\w-]{1,80})`)?"
)


@dataclass(frozen=True)
class Stamp:
    assignment: str
    student_id: str
    numbers: str  # a fingerprint of the student's own numbers
    format: int = FORMAT
    language: str = field(default=ENGLISH, compare=False)  # stated only if it is another

    def put_on(self, notebook: NotebookNode) -> None:
        """In the metadata, and under the title, which outlasts an editor or a cut-off upload."""
        facts, line = asdict(self), LINE.format(**asdict(self))
        if self.language == ENGLISH:
            del facts["language"]
        else:
            line += f" · language `{self.language}`"
        notebook.metadata["treebook"] = facts
        first = next(cell for cell in notebook.cells if cell.cell_type == "markdown")
        title, _, rest = first.source.partition("\n")
        first.source = f"{title}\n\n{line}\n{rest}"

    @classmethod
    def find(cls, metadata: Any, text: str) -> "Stamp | None":
        """The stamp in a notebook's metadata, or else in its text."""
        stored = metadata.get("treebook") if isinstance(metadata, dict) else None
        written = PATTERN.search(text)
        found: Any
        for found in stored, written and written.groupdict():
            with suppress(KeyError, TypeError, ValueError, OverflowError):
                a, b, c = (str(found[key])[:80] for key in ("assignment", "student_id", "numbers"))
                return cls(
                    a, b, c, int(found["format"]), str(found.get("language") or ENGLISH)[:80]
                )
        return None


def language_of(notebook: NotebookNode) -> str:
    """Of a key, a hand-out or a merged notebook."""
    return str(notebook.metadata.get("treebook", {}).get("language", ENGLISH))
