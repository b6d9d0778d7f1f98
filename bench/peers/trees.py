"""LightGBM, XGBoost and CatBoost."""

from typing import Any

import numpy as np

from measuring import test_loss, timed, training_rows
from store import Json, load

ROUNDS = 100


def lightgbm_settings(data: Json, labels: np.ndarray, threads: int, goss: bool = False) -> Json:
    objective = {"squared": "l2", "logistic": "binary", "softmax": "multiclass"}[data["loss"]]
    return {
        "objective": objective,
        "num_class": int(labels.max()) + 1 if objective == "multiclass" else 1,
        "data_sample_strategy": "goss" if goss else "bagging",
        "num_threads": threads,
        "verbose": -1,
    }


def lightgbm_layout(data: Json, threads: int, goss: bool = False) -> Json:
    """Left to itself, LightGBM spends time on this choice, and sometimes makes the slower one."""
    import lightgbm as lgb

    features, labels, _ = training_rows(data)
    settings = lightgbm_settings(data, labels, threads, goss)
    binned = lgb.Dataset(features, labels, params=settings).construct()

    def trial(layout: str) -> float:
        """The time of a few rounds, after GOSS's warm-up and the setting up of the layout."""
        booster = lgb.Booster({**settings, layout: True}, binned)
        for _ in range(10 if goss else 0):
            booster.update()
        return timed(lambda: [booster.update() for _ in range(5)])[0]["seconds"]

    return {"layout": min(("force_row_wise", "force_col_wise"), key=trial)}


def lightgbm(data: Json, threads: int, test: bool, layout: str, goss: bool = False) -> Json:
    import lightgbm as lgb

    features, labels, classes = training_rows(data)
    settings = {**lightgbm_settings(data, labels, threads, goss), layout: True}
    cost, model = timed(lambda: lgb.train(settings, lgb.Dataset(features, labels), ROUNDS))
    return cost | (test_loss(data, features, classes, model.predict) if test else {})


def lightgbm_model(data: Json, threads: int) -> tuple[Any, Any]:
    import lightgbm as lgb

    features, labels, _ = training_rows(data)
    return lgb.train(lightgbm_settings(data, labels, threads), lgb.Dataset(features, labels), ROUNDS), features


def lightgbm_predict(data: Json, threads: int, test: bool) -> Json:
    model, features = lightgbm_model(data, threads)
    return timed(lambda: model.predict(features, raw_score=True, num_threads=threads))[0]


def lightgbm_explain(data: Json, threads: int, test: bool) -> Json:
    model, features = lightgbm_model(data, threads)
    rows = load(data, "test", features)[0]
    return timed(lambda: model.predict(rows, pred_contrib=True, num_threads=threads))[0]


def xgboost(data: Json, threads: int, test: bool) -> Json:
    import xgboost as xgb

    features, labels, classes = training_rows(data)
    settings = {
        "objective": {"squared": "reg:squarederror", "logistic": "binary:logistic"}[data["loss"]],
        "tree_method": "hist",
        "grow_policy": "lossguide",
        "max_leaves": 31,
        "max_depth": 0,
        "eta": 0.1,
        "lambda": 0,
        "nthread": threads,
    }

    def fit() -> Any:
        binned = xgb.QuantileDMatrix(features, labels, nthread=threads, enable_categorical=True)
        return xgb.train(settings, binned, ROUNDS)

    cost, model = timed(fit)
    return cost | (test_loss(data, features, classes, model.inplace_predict) if test else {})


def catboost(data: Json, threads: int, test: bool) -> Json:
    """From the file, as for tabfit's cold start."""
    from catboost import CatBoostClassifier, CatBoostRegressor, Pool

    def pool(features: Any, labels: np.ndarray | None = None) -> Pool:
        words = list(features.select_dtypes("category"))
        filled = {name: features[name].astype(str).fillna("") for name in words}
        return Pool(features.assign(**filled), labels, cat_features=words)

    def fit() -> tuple[Any, np.ndarray | None]:
        features, labels, classes = training_rows(data)
        kind = CatBoostRegressor if classes is None else CatBoostClassifier
        model = kind(thread_count=threads, verbose=False, allow_writing_files=False)
        return model.fit(pool(features, labels)), classes

    cost, (model, classes) = timed(fit)
    predict = model.predict if classes is None else model.predict_proba
    return cost | (test_loss(data, None, classes, lambda rows: predict(pool(rows))) if test else {})


def catboost_on_each(splits: list[Json]) -> list[Json]:
    """The test loss and the CPU time on one thread."""
    results = (catboost(data, 1, test=True) for data in splits)
    return [{"loss": result["loss"], "seconds": result["cpuSeconds"]} for result in results]
