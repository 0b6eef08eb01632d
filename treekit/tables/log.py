"""What the reader has to say about one file."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Log:
    """`notes` holds every guess. `doubts` holds those of them that may be a misreading."""

    file: str
    unit: str = "line"  # a workbook has rows instead
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)

    def doubt(self, sentence: str) -> None:
        self.notes.append(sentence)
        self.doubts.append(sentence)

    def at(self, lines: Iterable[int]) -> str:
        """'line 3', 'lines 3 and 8', or 'lines 1 to 16'."""
        numbers = list(lines)
        if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
            return f"{self.unit}s {numbers[0]} to {numbers[-1]}"
        more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
        shown = ", ".join(map(str, numbers[: 5 if more else -1]))
        if len(numbers) == 1:
            return f"{self.unit} {numbers[0]}"
        return f"{self.unit}s {shown}{more or f' and {numbers[-1]}'}"

    def error(self, line: int, problem: str) -> ValueError:
        return ValueError(f"{self.file}, {self.at([line])}: {problem}")
