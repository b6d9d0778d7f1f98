"""LightGBM, XGBoost and CatBoost."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import metrics

from store import Json, load, remembered
from timing import timed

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


def lightgbm_trainer(data: Json, threads: int, goss: bool) -> Callable[[], Any]:
    import lightgbm as lgb

    rows = training_rows(data)
    objective = {"squared": "l2", "logistic": "binary", "softmax": "multiclass"}[data["loss"]]
    settings = {
        "objective": objective,
        "num_class": int(rows()[1].max()) + 1 if objective == "multiclass" else 1,
        "data_sample_strategy": "goss" if goss else "bagging",
        "num_threads": threads,
        "verbose": -1,
    }

    def train(layout: str, rounds: int) -> Any:
        return lgb.train({**settings, layout: True}, lgb.Dataset(*rows()), rounds)

    def faster_layout() -> Json:
        layouts = ("force_row_wise", "force_col_wise")
        return {"layout": min(layouts, key=lambda layout: timed(lambda: train(layout, 25))[0])}

    layout = remembered(data, f"lightgbm-{goss}-{threads}", faster_layout)["layout"]
    return lambda: train(layout, ROUNDS)


def lightgbm(data: Json, threads: int, repeat: Json, goss: bool) -> Json:
    seconds, model = timed(lightgbm_trainer(data, threads, goss), repeat)
    return {"seconds": seconds, **quality(data, model.predict)}


def lightgbm_predict(data: Json, threads: int, repeat: Json) -> Json:
    model, features = lightgbm_trainer(data, threads, False)(), load(data, "train")[0]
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
