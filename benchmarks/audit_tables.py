"""Seeded tables in which the truth is known. A column's name starts with its role.

Each has the target `y`: a number, or else a class whose log-odds have the same causes.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from treekit.auditing.performance import VISIBLE

KINDS = "independent", "related", "patients", "trend", "shops"


def _outcome(signal: Any, numeric: bool, rng: np.random.Generator) -> Any:
    if numeric:
        return signal + rng.normal(size=len(signal))
    return signal + rng.logistic(size=len(signal)) > 0


def _normals(rng: np.random.Generator, rows: int, count: int, role: str) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(size=(rows, count))).add_prefix(f"{role} ")


def independent(seed: int, numeric: bool, rows: int = 1000) -> pd.DataFrame:
    """A cause with four stand-ins correlated 0.85 with it, a weaker plain cause, and noise."""
    rng = np.random.default_rng(seed)
    cause, weak = rng.normal(size=(2, rows))
    table = _normals(rng, rows, 4, "stand-in")
    table[:] = 0.85 * cause[:, np.newaxis] + np.sqrt(1 - 0.85**2) * table.to_numpy()
    table["shadowed cause"], table["plain cause"] = cause, weak
    table["noise number"], table["noise flag"] = rng.normal(size=rows), rng.random(rows) < 0.3
    table["noise label"] = [f"shop {shop}" for shop in rng.integers(30, size=rows)]
    return table.assign(y=_outcome(1.5 * cause + 0.6 * weak, numeric, rng))


def nothing(seed: int, numeric: bool, rows: int = 120) -> pd.DataFrame:
    """A small table of pure noise."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({f"noise of {n} values": rng.integers(n, size=rows) for n in (2, 4, 20)})
    table["noise number"], table["noise label"] = rng.random(rows), rng.choice(list("abcde"), rows)
    return table.assign(y=_outcome(np.zeros(rows), numeric, rng))


def patients(seed: int, numeric: bool) -> pd.DataFrame:
    """150 patients with 8 visits each. Each has a level of their own, that nothing foretells."""
    rng, patient = np.random.default_rng(seed), np.repeat(np.arange(150), 8)
    table = _normals(rng, 150, 4, "noise").iloc[patient].reset_index(drop=True)
    table[["noise 2", "noise 3"]] += 0.2 * rng.normal(size=(len(table), 2))  # measured anew
    table["plain cause"], table["patient_id"] = rng.normal(size=len(table)), patient
    signal = table["plain cause"] + 2 * rng.normal(size=150)[patient]
    return table.assign(y=_outcome(signal, numeric, rng))


def drift(seed: int, numeric: bool, rows: int = 800, width: float = 1.5) -> pd.DataFrame:
    """Five random walks, and a target that follows a sixth, and a cause. The rows are shuffled."""
    rng = np.random.default_rng(seed)
    table, level = _normals(rng, rows, 5, "noise").cumsum(), rng.normal(size=rows).cumsum()
    table["plain cause"] = rng.normal(size=rows)
    table["date"] = pd.date_range("2020-01-01", periods=rows)
    signal = table["plain cause"] + width * (level - level.mean()) / level.std()
    return table.assign(y=_outcome(signal, numeric, rng)).sample(frac=1, random_state=seed)


def strong_drift(seed: int, numeric: bool) -> pd.DataFrame:
    """The same, but the walk in the target is several times as wide as the cause's effect."""
    return drift(seed, numeric, width=5 if numeric else 3)


def shops(seed: int, numeric: bool) -> pd.DataFrame:
    """12 shops in 104 weeks, shuffled. Their own levels are wider than their shared drift."""
    rng, (shop, week) = np.random.default_rng(seed), np.divmod(np.arange(12 * 104), 104)
    noise, level = rng.normal(size=(2, 104)).cumsum(axis=1)[:, week]
    table = pd.DataFrame({"shop": shop, "year": 2022 + week // 52, "week": week % 52 + 1})
    table["noise"], table["plain cause"] = noise, rng.normal(size=len(table))
    signal = (
        table["plain cause"] + 2 * rng.normal(size=12)[shop] + (level - level.mean()) / level.std()
    )
    return table.assign(y=_outcome(signal, numeric, rng)).sample(frac=1, random_state=seed)


def panel(seed: int, numeric: bool) -> pd.DataFrame:
    """30 shops in 40 weeks. Each has a level of its own, and five useless numbers of its own."""
    rng, (week, shop) = np.random.default_rng(seed), np.divmod(np.arange(30 * 40), 30)
    table = _normals(rng, 30, 5, "noise").iloc[shop].reset_index(drop=True)
    table["plain cause"], table["shop"], table["week"] = rng.normal(size=len(table)), shop, week
    return table.assign(y=_outcome(table["plain cause"] + rng.normal(size=30)[shop], numeric, rng))


def counted_days(seed: int, numeric: bool) -> pd.DataFrame:
    """The same, with a count of days in place of the date, under a name that gives no hint."""
    table = drift(seed, numeric)
    return table.assign(x=2 * table["date"].rank()).drop(columns="date")


def faint(seed: int, numeric: bool, z: float = VISIBLE) -> pd.DataFrame:
    """An effect of `z` standard errors: with 100 of 3,000 rows in one class, or in 500 numbers.

    By default it is the smallest that a report says it can find.
    """
    rng, rows = np.random.default_rng(seed), 500 if numeric else 3000
    table = _normals(rng, rows, 4, "noise").assign(**{"faint cause": rng.normal(size=rows)})
    slope = z * np.sqrt(1 / rows if numeric else 1 / 100 + 1 / 2900)
    signal = slope * table["faint cause"] + np.log(100 / 2900) - slope**2 / 2
    return table.assign(y=_outcome(signal, numeric, rng))


def lookalikes(seed: int, numeric: bool, rows: int = 1000) -> pd.DataFrame:
    """Independent rows with dates, repeated IDs and repeated causes, often in a sorted order."""
    rng = np.random.default_rng(seed)
    age, town = rng.integers(18, 80, rows), rng.integers(25, size=rows)
    table = _normals(rng, rows, 2, "noise").round(1).assign(age=age)
    table["pay"] = (age + rng.normal(0, 8, rows)).round()
    table["town"] = [f"town {number}" for number in town]
    table["clerk_id"], table["month"] = rng.integers(150, size=rows), rng.integers(1, 13, rows)
    table["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(400, size=rows), "D")
    signal = (age - 49) / 15 + 0.7 * rng.normal(size=25)[town]
    table["y"] = _outcome(signal, numeric, rng)
    return table.sort_values(["date", "y", "age", "town", "clerk_id"][seed % 5])


def planted(
    kind: str, seed: int, numeric: bool, rows: int = 1200
) -> tuple[pd.DataFrame, dict[str, Any], dict[tuple[str, float, float], float]]:
    """A table, the audit's options for it, and the true size of a change in each of two causes.

    Unless the rows are independent, both causes go with something else that moves the target: a
    column with a near-copy, each patient's own level, or a trend that wanders. Among 30 shops,
    the dose is the shop's own, and so is a level that is not recorded.
    """
    rng = np.random.default_rng(seed)
    options: dict[str, Any] = {"holding": ["dose", "flag"]}
    table, other = _normals(rng, rows, 2, "noise"), rng.normal(size=rows)
    if kind == "patients":
        table["patient"], options["groups"] = np.arange(rows) // 8, "patient"
        options["holding"].append("patient")
        other = other[table["patient"]]
    elif kind == "shops":
        table["shop"], options["groups"] = np.arange(rows) % 30, "shop"
        other = 0.5 * other[table["shop"]]
    elif kind == "trend":
        table["day"], options["time"] = np.arange(rows), "day"
        other = np.linspace(-1.5, 1.5, rows) + other.cumsum() / np.sqrt(rows)
    else:
        table["other"] = other
        options["holding"].append("other")
        table["near-copy"] = other + (0.3 if kind == "related" else 9) * rng.normal(size=rows)
    link = 0 if kind in ("independent", "shops") else 0.6
    table["dose"] = link * other + 0.8 * rng.normal(size=rows)
    if kind == "shops":
        table["dose"] = rng.uniform(-1.8, 1.8, 30)[table["shop"]]
    table["flag"] = (link * other + rng.normal(size=rows) > 0).astype(int)

    def signal(given: pd.DataFrame) -> Any:
        return 0.8 * given["dose"] + 0.15 * given["dose"] ** 2 + given["flag"] + other - 0.6

    def mean(column: str, value: float) -> float:
        given = signal(table.assign(**{column: value}))
        return float(np.mean(given if numeric else expit(given)))

    changes = ("dose", -1.0, 1.0), ("flag", 0.0, 1.0)
    truth = {(name, a, b): mean(name, b) - mean(name, a) for name, a, b in changes}
    return table.assign(y=_outcome(signal(table), numeric, rng)), options, truth
