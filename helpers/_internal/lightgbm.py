"""Read the trees of LightGBM's models, from the model's text form."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import softmax

from helpers._internal.models import refuse
from helpers._internal.trees import LEAF, Route


def _booster(model: Any) -> Any:
    return model.native_booster if hasattr(model, "native_booster") else model.booster_


def _parsed(text: str) -> tuple[dict[str, str], list[dict[str, str]]]:
    """The fields of the model's head, and those of each tree that predicts."""
    parts = text.partition("\nend of trees")[0].split("\nTree=")
    head, *trees = (dict(re.findall(r"^(\w+)=(.*)$", part, re.MULTILINE)) for part in parts)
    return head, trees


def _numbers(nodes: dict[str, str], key: str) -> np.ndarray:
    return np.array(nodes[key].split(), dtype=float)


def describe(booster: Any) -> tuple[list[str], int, int]:
    """A Booster's feature names, if it has any, and its numbers of features and of classes."""
    head = _parsed(booster.model_to_string(num_iteration=1))[0]
    names, outputs = booster.feature_name(), int(head["num_tree_per_iteration"])
    is_named = names != [f"Column_{column}" for column in range(len(names))]
    is_binary = head.get("objective", "").startswith("binary")
    return names if is_named else [], len(names), outputs if outputs > 1 else 2 * is_binary


def predict(booster: Any, X: Any) -> Any:
    """A Booster's numbers, or its chances. With a loss of one's own, it gives raw scores."""
    found = booster.predict(X)
    is_raw = found.ndim == 2 and np.array_equal(found[:1], booster.predict(X[:1], raw_score=True))
    return softmax(found, axis=1) if is_raw else found


def total_gain(model: Any) -> np.ndarray:
    """LightGBM's own total gain for each column."""
    return np.asarray(_booster(model).feature_importance("gain"))


def routes(model: Any, X: Any) -> tuple[int, Iterator[Route]]:
    """The number of outputs, and each tree with the leaves that the rows of `X` end in."""
    booster = _booster(model)
    text = booster.model_to_string()
    head, saved = _parsed(text)
    if any(nodes.get("is_linear") == "1" for nodes in saved):
        refuse(model, "has linear_tree=True, so that its leaves hold lines and not values")
    outputs = int(head["num_tree_per_iteration"])
    is_forest = "\naverage_output\n" in text
    scale = outputs / len(saved) if is_forest else 1.0
    found = booster.predict(X, pred_leaf=True).reshape(np.shape(X)[0], -1).T

    def route(number: int, nodes: dict[str, str]) -> Route:
        # LightGBM numbers its leaves -1, -2, ... Here they come after the splits.
        splits = int(nodes["num_leaves"]) - 1
        left, right, feature = np.full((3, 2 * splits + 1), LEAF)
        for children, key in (left, "left_child"), (right, "right_child"):
            child = _numbers(nodes, key).astype(int)
            children[:splits] = np.where(child < 0, splits + ~child, child)
        feature[:splits] = _numbers(nodes, "split_feature")
        value, weight, rows = np.zeros((3, len(left)))
        value[splits:] = scale * _numbers(nodes, "leaf_value")
        if splits:
            weight[splits:] = _numbers(nodes, "leaf_weight")
            rows[splits:] = _numbers(nodes, "leaf_count")
        leaves = found[number] + splits
        return Route(left, right, feature, value, weight, rows, leaves, number % outputs)

    return outputs, (route(number, nodes) for number, nodes in enumerate(saved))
