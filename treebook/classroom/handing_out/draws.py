"""Random numbers that are the same in every version of Python. Part of hand-out format 1."""

import random
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class Draws:
    """Built on `random()` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self.random() * limit)

    def column(self, levels: int, rows: int) -> list[int]:
        return [self.below(levels) for _ in range(rows)]

    def outcomes(self, percentages: Iterable[int]) -> list[int]:
        return [int(self.below(100) < percentage) for percentage in percentages]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.random())
