"""Names and numbers as a report shows them. Rounding never turns a small number into 0."""

from treekit.figures.digits import decimals_for

MEASURE_NAMES = {
    "impurity": "Impurity",
    "held_out": "Held-out",
    "permutation": "Permutation",
    "conditional": "Conditional",
}


def rounded(value: float, digits: int = 3) -> str:
    """`value` with at least `digits` digits."""
    return f"{value:z,.{decimals_for(value, digits, 0)}f}"


def with_error(value: float, error: float) -> tuple[str, str]:
    """A score and its standard error, both to the error's second digit."""
    decimals = decimals_for(error or value, 2, 0)
    if decimals > 7:
        return f"{value:z.1e}", f"{error:.1e}"
    return f"{value:z,.{decimals}f}", f"{error:,.{decimals}f}"


def predictions(values: list[float], are_chances: bool) -> list[str]:
    """Predictions, with enough digits to show how they differ."""
    scale, sign = (100, "%") if are_chances else (1, "")
    scaled = [scale * value for value in values]
    decimals = decimals_for(max(scaled) - min(scaled) or scaled[0], 2, 0)
    return [f"{value:z,.{decimals}f}{sign}" for value in scaled]
