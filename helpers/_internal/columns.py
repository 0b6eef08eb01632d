"""Check a table's columns against those that a model was fitted to."""

from typing import Any


def as_table(X: Any) -> Any:
    """`X` in a form whose `columns`, if it has any, are names. An Arrow table's are its data."""
    if hasattr(X, "column_names") and hasattr(X, "to_pandas"):
        return X.to_pandas()
    if not hasattr(X, "shape") and not hasattr(X, "__len__"):
        raise TypeError(
            f"X must be a table, such as a DataFrame or an array; got {type(X).__name__}. "
            "For a DMatrix or a Dataset, pass the table that it was made from."
        )
    return X


def require_fitted_columns(model: Any, X: Any, *, exactly: bool = False) -> None:
    """Refuse other columns in place of the fitted ones, and with `exactly`, another number too.

    Not every model checks for itself: LightGBM takes columns by position, whatever their names.
    """
    names = list(map(str, getattr(model, "feature_names_in_", [])))
    if names == [f"Column_{n}" for n in range(len(names))]:  # LightGBM's, if it was given none
        names = []
    fitted, given = _plain(names), _plain(getattr(X, "columns", names))
    if fitted and given != fitted and (exactly or len(given) == len(fitted)):
        raise ValueError(f"X must have the same columns in the same order as in fit: {names}.")
    if exactly and hasattr(X, "shape") and X.shape[1:] != (model.n_features_in_,):
        raise ValueError(
            f"X has shape {X.shape}, but the model takes {model.n_features_in_} features."
        )


def _plain(names: Any) -> list[str]:
    """Names as every library would keep them. XGBoost joins a column's levels with spaces."""
    joined = (" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names)
    return [name.replace(" ", "_") for name in joined]
