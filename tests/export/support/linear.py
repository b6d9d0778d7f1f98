"""What scikit-learn and statsmodels make of a table: a JSON request in, and an answer for each case out."""

import json
import sys
import warnings

import numpy as np
import pandas as pd


def indicators(rows, numbers, categories):
    """Numbers with blanks at their mean and a column that marks them, and a column for each level."""
    table = pd.DataFrame(rows)
    columns = {}
    for name in numbers:
        values = table[name].astype(float)
        columns[name] = values
        if values.isna().any():
            columns[f"{name}=(missing)"] = values.isna()
    for name in categories:
        for level in table[name].fillna("(missing)").unique():
            columns[f"{name}={level}"] = table[name].fillna("(missing)") == level
    return table, pd.DataFrame(columns).astype(float)


def summary(rows, numbers, categories, references, options):
    import statsmodels.api as sm

    table, features = indicators(rows, numbers, categories)
    weights = table[options["weight"]] if "weight" in options else np.ones(len(table))
    for name in numbers:
        known = features[name].notna()
        features[name] = features[name].fillna(np.average(features[name][known], weights=weights[known]))
    features = features.drop(columns=references).assign(intercept=1.0)
    labels = table[options["target"]]
    offset = table[options["offset"]] if "offset" in options else 0 * labels
    if "exposure" in options:
        offset = offset + np.log(table[options["exposure"]])
    if options["loss"] == "squared":
        fit = sm.WLS(labels - offset, features, weights).fit()
    else:
        log = sm.families.links.Log()
        family = {
            "logistic": sm.families.Binomial(),
            "poisson": sm.families.Poisson(),
            "gamma": sm.families.Gamma(log),
            "tweedie": sm.families.Tweedie(log, 1.5),
        }[options["loss"]]
        fit = sm.GLM(labels, features, family, offset=offset, var_weights=weights).fit(tol=1e-13)
    found = pd.concat([fit.params, fit.bse, fit.pvalues, fit.conf_int()], axis=1)
    return found.set_axis(["estimate", "standardError", "p", "low", "high"], axis=1).to_dict("index")


def searched(rows, count, numbers, categories, target, model):
    """The loss on the later rows of a model that was tuned on the first `count`."""
    from sklearn import linear_model
    from sklearn.impute import SimpleImputer
    from sklearn.metrics import log_loss
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table, features = indicators(rows, numbers, categories)
    logistic = lambda **more: linear_model.LogisticRegressionCV(Cs=20, scoring="neg_log_loss", **more)
    tuned = {
        "lasso": linear_model.LassoCV,
        "ridge": lambda: linear_model.RidgeCV(np.logspace(-2, 5, 30)),
        "logistic l1": lambda: logistic(l1_ratios=[1], solver="liblinear", intercept_scaling=10),
        "logistic l2": lambda: logistic(l1_ratios=[0]),
    }[model]()
    labels = table[target]
    fit = make_pipeline(SimpleImputer(), StandardScaler(), tuned).fit(features[:count], labels[:count])
    if model.startswith("logistic"):
        return log_loss(labels[count:], fit.predict_proba(features[count:]))
    return np.mean((fit.predict(features[count:]) - labels[count:]) ** 2) / 2


warnings.simplefilter("ignore")
request = json.load(sys.stdin)
print(json.dumps([globals()[request["tool"]](request["rows"], **case) for case in request["cases"]]))
