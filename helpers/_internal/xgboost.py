"""Read the trees of XGBoost's models, from the model's JSON."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import xgboost
from scipy.special import expit, softmax

from helpers._internal.models import refuse
from helpers._internal.trees import LEAF, Route


def _config(booster: Any) -> Any:
    return json.loads(booster.save_config())["learner"]


def _booster(model: Any) -> Any:
    """The trees that predict. After early stopping a Booster uses all, and a class its best."""
    is_native = hasattr(model, "native_booster")
    booster = model.native_booster if is_native else model.get_booster()
    if _config(booster)["gradient_booster"]["name"] == "gblinear":
        refuse(model, "has booster='gblinear', and so no trees")
    return booster[: model.best_iteration + 1] if hasattr(model, "best_iteration") else booster


def _class_count(booster: Any) -> int:
    """The number of classes whose chances the model gives, which is 0 for a regressor."""
    config = _config(booster)
    if config["objective"]["name"] in ("binary:logistic", "binary:logitraw"):
        return 2
    return int(config["learner_model_param"]["num_class"])


def describe(booster: Any) -> tuple[list[str], int, int]:
    """A Booster's feature names, if it has any, and its numbers of features and of classes."""
    return booster.feature_names or [], booster.num_features(), _class_count(booster)


def _native_predict(booster: Any, X: Any, **options: bool) -> Any:
    """The caller has checked the columns, and takes an array even if the model has names."""
    _require_known_categories(booster, X)
    rows = xgboost.DMatrix(X, enable_categorical=True)
    return booster.predict(rows, validate_features=False, **options)


def _require_known_categories(booster: Any, X: Any) -> None:
    """Without their names, XGBoost takes categories by their position in `X`, right or wrong."""
    has_categories = any(str(dtype) == "category" for dtype in getattr(X, "dtypes", []))
    if has_categories and booster.get_categories().empty():
        raise ValueError(
            "This XGBoost model has forgotten the names of its categories, as a slice does. Pass "
            "the whole model, or give each such column as its codes in the training table: "
            "X[name].cat.set_categories(X_train[name].cat.categories).cat.codes.replace(-1, np.nan)"
        )


def predict(booster: Any, X: Any) -> Any:
    """A Booster's numbers, or its chances, which not every objective's `predict` gives."""
    if not _class_count(booster):
        return _native_predict(booster, X)
    raw = _native_predict(booster, X, output_margin=True).astype(float)
    return expit(raw) if raw.ndim == 1 else softmax(raw, axis=1)


def total_gain(model: Any) -> np.ndarray:
    """XGBoost's own total gain for each column."""
    booster = _booster(model)
    gain = booster.get_score(importance_type="total_gain")
    names = booster.feature_names or [f"f{column}" for column in range(model.n_features_in_)]
    return np.array([gain.get(name, 0.0) for name in names])


def routes(model: Any, X: Any) -> tuple[int, Iterator[Route]]:
    """The number of outputs, and each tree with the leaves that the rows of `X` end in."""
    booster = _booster(model)
    learner = json.loads(booster.save_raw("json"))["learner"]
    sizes, part = learner["learner_model_param"], learner["gradient_booster"]
    saved = part.get("gbtree", part)["model"]
    if sizes["num_target"] != "1":
        refuse(model, "has several targets or quantiles", "Fit a model for each one.")
    if learner["objective"]["name"] == "survival:cox":
        problem = "has objective='survival:cox', whose target is both a time and a sign"
        refuse(model, problem, "Use conditional_importance, with a scoring function of your own.")
    if any(int(nodes["tree_param"]["size_leaf_vector"]) > 1 for nodes in saved["trees"]):
        refuse(model, "has multi_strategy='multi_output_tree', with all classes in one tree")
    # DART gives each tree a weight. Where it is saved depends on XGBoost's version.
    scales = part.get("weight_drop") or saved.get("weight_drop") or [1.0] * len(saved["trees"])
    if hasattr(model, "native_booster"):
        found = _native_predict(booster, X, pred_leaf=True)
    else:
        _require_known_categories(model.get_booster(), X)
        found = model.apply(X)  # which knows the model's own mark for a missing value

    leaves = found.reshape(np.shape(X)[0], -1).T

    def route(number: int, nodes: dict[str, Any]) -> Route:
        keys = "left_children", "right_children", "split_indices", "split_conditions", "sum_hessian"
        left, right, feature, value, cover = (np.array(nodes[key]) for key in keys)
        feature[left == LEAF] = LEAF  # a node that was pruned has a mark here
        # XGBoost counts no rows, but in its first tree each row has the same cover.
        rows = np.round(cover / _first_cover(learner)) if number == 0 else np.zeros(len(cover))
        at, output = leaves[number].astype(int), saved["tree_info"][number]
        return Route(left, right, feature, scales[number] * value, cover, rows, at, output)

    trees = (route(number, nodes) for number, nodes in enumerate(saved["trees"]))
    return max(int(sizes["num_class"]), 1), trees


def _first_cover(learner: dict[str, Any]) -> float:
    """What one row adds to the cover of the first tree, under log loss or squared error."""
    start = np.ravel(json.loads(learner["learner_model_param"]["base_score"]))
    if learner["objective"]["name"] == "binary:logistic":
        return float(start[0] * (1 - start[0]))
    if len(start) > 1:
        return float(2 * softmax(start)[0] * (1 - softmax(start)[0]))
    return 1.0
