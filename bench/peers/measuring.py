"""How a peer is timed and tested. bench/jobs.mjs does the same for tabfit."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from store import Json, load

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Json, Result]:
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work()
    return {"seconds": time.perf_counter() - start, "cpuSeconds": time.process_time() - cpu_start}, result


def training_rows(data: Json) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """The features and labels, and the classes among which a label is an index."""
    features, labels = load(data, "train")
    if data["loss"] == "squared":
        return features, labels, None
    classes, indices = np.unique(labels, return_inverse=True)
    return features, indices, classes


def test_loss(data: Json, like: Any, classes: np.ndarray | None, predict: Callable[[Any], Any]) -> Json:
    """RMSE or log loss. For two classes, `predict` may give only the chance of the last."""
    features, labels = load(data, "test", like)
    predicted = np.asarray(predict(features), np.float64)
    if classes is None:
        return {"loss": np.sqrt(np.mean((predicted - labels) ** 2))}
    chances = predicted if predicted.ndim == 2 else np.stack([1 - predicted, predicted], axis=1)
    right = chances[np.arange(len(labels)), np.searchsorted(classes, labels)]
    return {"loss": -np.log(right.clip(1e-15)).mean()}
