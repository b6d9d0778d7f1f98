"""LightGBM, XGBoost and CatBoost."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics

from store import Json, load
from timing import ONCE, timed

ROUNDS = 100


def encode(data: Json, labels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Classes by their index among the training labels."""
    return labels if data["loss"] == "squared" else np.searchsorted(np.unique(known), labels)


def training_rows(data: Json) -> Callable[[], tuple[Any, np.ndarray]]:
    """As for tabfit, a file is read within the timed call, and arrays are in memory before it."""

    def read() -> tuple[Any, np.ndarray]:
        features, labels = load(data, "train")
        return features, encode(data, labels, labels)

    if data["layout"] == "csv":
        return read
    rows = read()
    return lambda: rows


def quality(data: Json, predict: Callable[[Any], np.ndarray]) -> Json:
    features, labels = load(data, "test")
    known = load(data, "train")[1]
    labels, predicted = encode(data, labels, known), predict(features)
    if data["loss"] == "squared":
        return {"loss": metrics.root_mean_squared_error(labels, predicted)}
    scores = {"loss": metrics.log_loss(labels, predicted, labels=range(len(np.unique(known))))}
    if predicted.ndim == 1:
        scores["auc"] = metrics.roc_auc_score(labels, predicted)
    return scores


def lightgbm_settings(data: Json, labels: np.ndarray, threads: int, goss: bool) -> Json:
    objective = {"squared": "l2", "logistic": "binary", "softmax": "multiclass"}[data["loss"]]
    return {
        "objective": objective,
        "num_class": int(labels.max()) + 1 if objective == "multiclass" else 1,
        "data_sample_strategy": "goss" if goss else "bagging",
        "num_threads": threads,
        "verbose": -1,
    }


def lightgbm(data: Json, threads: int, repeat: Json, goss: bool) -> Json:
    import lightgbm as lgb

    rows = training_rows(data)
    settings = lightgbm_settings(data, rows()[1], threads, goss)
    binned = lgb.Dataset(*rows(), params=settings).construct()

    def trial(layout: str) -> float:
        """The time of a few rounds, after GOSS's warm-up and the setting up of the layout."""
        booster = lgb.Booster({**settings, layout: True}, binned)
        for _ in range(10 if goss else 0):
            booster.update()
        return timed(lambda: [booster.update() for _ in range(5)])[0]

    # Left to itself, LightGBM spends time on this choice, and sometimes makes the slower one.
    settings[min(("force_row_wise", "force_col_wise"), key=trial)] = True
    seconds, model = timed(lambda: lgb.train(settings, lgb.Dataset(*rows()), ROUNDS), repeat)
    return {"seconds": seconds, **quality(data, model.predict)}


def lightgbm_predict(data: Json, threads: int, repeat: Json) -> Json:
    import lightgbm as lgb

    features, labels = load(data, "train")
    settings = lightgbm_settings(data, labels, threads, goss=False)
    model = lgb.train(settings, lgb.Dataset(features, labels), ROUNDS)
    return {"seconds": timed(lambda: model.predict(features, num_threads=threads), repeat)[0]}


def xgboost(data: Json, threads: int, repeat: Json) -> Json:
    import xgboost as xgb

    rows = training_rows(data)
    settings = {
        "objective": "binary:logistic",
        "tree_method": "hist",
        "grow_policy": "lossguide",
        "max_leaves": 31,
        "max_depth": 0,
        "eta": 0.1,
        "lambda": 0,
        "nthread": threads,
    }
    seconds, model = timed(
        lambda: xgb.train(settings, xgb.QuantileDMatrix(*rows(), nthread=threads), ROUNDS), repeat
    )
    return {"seconds": seconds, **quality(data, model.inplace_predict)}


def catboost(data: Json, threads: int, repeat: Json) -> Json:
    from catboost import CatBoostClassifier, CatBoostRegressor, Pool

    def pool(features: Any, labels: np.ndarray | None = None) -> Pool:
        words = list(features.select_dtypes("category"))
        filled = {name: features[name].astype(str).fillna("") for name in words}
        return Pool(features.assign(**filled), labels, cat_features=words)

    rows = training_rows(data)
    kind = CatBoostRegressor if data["loss"] == "squared" else CatBoostClassifier
    settings = {"thread_count": threads, "verbose": False, "allow_writing_files": False}
    seconds, model = timed(lambda: kind(**settings).fit(pool(*rows())), repeat)
    predict = model.predict if data["loss"] == "squared" else model.predict_proba
    return {"seconds": seconds, **quality(data, lambda features: predict(pool(features)))}


def catboost_on_each(splits: list[Json]) -> list[Json]:
    """The test loss and the CPU time on one thread."""
    import catboost as _  # The import is not part of the time.

    def score(data: Json) -> Json:
        start = time.process_time()
        loss = catboost(data, 1, ONCE)["loss"]
        return {"loss": loss, "seconds": time.process_time() - start}

    return [score(data) for data in splits]
