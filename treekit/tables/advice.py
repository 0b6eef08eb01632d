"""Warnings and errors that keep their remedy apart, for callers that offer other options."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Option:
    """An argument to pass. A `value` of None is left for the reader to choose."""

    name: str
    value: Any = None

    def __str__(self) -> str:
        if self.value is None or isinstance(self.value, bool):
            return f"{self.name}={'' if self.value is None else self.value}"
        return f"{self.name}={json.dumps(self.value, ensure_ascii=False, default=str)}"


Spelling = Callable[[Option], str]


class Advice(str):
    """A message, made of a `problem` and a `remedy` that has a {} for each of `options`."""

    problem: str
    remedy: str
    options: tuple[Option, ...]

    def __new__(cls, problem: str, remedy: str = "", *options: Option) -> Self:
        advice = super().__new__(cls, f"{problem} {remedy.format(*options)}".strip())
        advice.problem, advice.remedy, advice.options = problem, remedy, options
        return advice

    def spelled(self, spell: Spelling) -> str:
        """The message, with each option as `spell` writes it."""
        return f"{self.problem} {self.remedy.format(*map(spell, self.options))}".strip()


class Refusal(ValueError):
    """An error that an option can remedy. It takes the arguments of `Advice`."""

    def __init__(self, problem: str, remedy: str = "", *options: Option) -> None:
        self.advice = Advice(problem, remedy, *options)
        super().__init__(self.advice)


class MissingColumn(Refusal):
    """The header lacks a column that was required."""
