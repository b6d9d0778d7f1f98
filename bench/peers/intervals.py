"""Conformalised quantile regression with LightGBM (Romano, Patterson and Candès 2019)."""

import math

import lightgbm
import numpy as np

from store import Json, load


def conformalised(data: Json, level: float) -> Json:
    """Two default quantile models learn from three rows in four, and the fourth widens them."""
    (features, labels), (test, test_labels) = load(data, "train"), load(data, "test")
    held_out = np.arange(len(labels)) % 4 == 3

    def fit(alpha: float) -> lightgbm.Booster:
        settings = {"objective": "quantile", "alpha": alpha, "num_threads": 1, "verbose": -1}
        return lightgbm.train(settings, lightgbm.Dataset(features[~held_out], labels[~held_out]))

    low, high = fit((1 - level) / 2), fit((1 + level) / 2)
    rows, actual = features[held_out], labels[held_out]
    misses = np.sort(np.maximum(low.predict(rows) - actual, actual - high.predict(rows)))
    margin = misses[min(math.ceil(level * (len(misses) + 1)), len(misses)) - 1]
    lower, upper = low.predict(test) - margin, high.predict(test) + margin
    return {"lower": lower.tolist(), "upper": upper.tolist(), "labels": test_labels.tolist()}
