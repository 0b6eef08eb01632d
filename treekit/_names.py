"""Match the names that people type, and list names in a message."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


def folded(name: Any) -> str:
    """`name` without its case, its surrounding spaces or the width of its letters."""
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()


def find_name(name: Any, names: list[Any], kind: str) -> Any:
    """The one of `names` that `name` means, whatever its case. Otherwise, suggest the nearest."""
    if name in names:
        return names[names.index(name)]
    alike = [other for other in names if folded(other) == folded(name)]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise ValueError(f"{name!r} could be the {kind} {listed(alike, 'or')}. Spell it exactly.")
    by_folded = {folded(other): other for other in names}
    near = [by_folded[match] for match in get_close_matches(folded(name), by_folded)]
    hint = f" Did you mean {listed(near, 'or')}?" if near else ""
    raise ValueError(
        f"There is no {kind} {name!r}.{hint} The {kind}s are {listed(names, limit=15)}."
    )


def listed(items: Iterable[Any], last: str = "and", limit: int = 8) -> str:
    """`items` for a sentence, as in "'a', 'b' and 'c'". A long list or item is cut short."""
    every = list(items)
    words = [repr(item.item() if hasattr(item, "item") else item) for item in every[:limit]]
    words = [word if len(word) <= 80 else f"{word[:77]}..." for word in words]
    if len(every) > limit:
        words.append(f"{len(every) - limit:,} more")
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def case_twins(labels: Iterable[str]) -> list[str]:
    """The labels that differ from another only in case, width of letters or a final full stop."""
    alike: dict[str, list[str]] = {}
    for label in dict.fromkeys(labels):
        alike.setdefault(folded(label).removesuffix("."), []).append(label)
    return [label for group in alike.values() if len(group) > 1 for label in group]
