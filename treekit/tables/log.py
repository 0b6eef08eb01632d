"""What the reader has to say about one file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from treekit._names import listed
from treekit.tables.advice import Advice, Option, Refusal


@dataclass
class Log:
    """`notes` holds every guess. `doubts` holds those of them that may be a misreading."""

    file: str
    unit: str = "line"  # a workbook has rows instead
    header: str = ""  # such as "line 1"
    notes: list[str] = field(default_factory=list)
    doubts: list[Advice] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)

    def doubt(self, problem: str, remedy: str = "", *options: Option) -> None:
        self.doubts.append(Advice(problem, remedy, *options))
        self.notes.append(self.doubts[-1])

    def at(self, lines: Iterable[int]) -> str:
        """'line 3', 'lines 3 and 8', or 'lines 1 to 16'."""
        numbers = list(lines)
        if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
            return f"{self.unit}s {numbers[0]} to {numbers[-1]}"
        return f"{self.unit}{'s' * (len(numbers) > 1)} {listed(numbers, limit=5)}"

    def error(self, line: int, problem: str, remedy: str = "", *options: Option) -> Refusal:
        return Refusal(f"{self.file}, {self.at([line])}: {problem}", remedy, *options)
