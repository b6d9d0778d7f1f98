"""LIBLINEAR and scikit-learn, each judged on tabfit's objective, whose intercept is not penalised."""

import bisect
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from measuring import test_loss, timed, training_rows
from store import Json, load, remembered

Fit = tuple[np.ndarray, float]
TOLERANCES = [10 ** (-step / 3) for step in range(22)]


class Problem(NamedTuple):
    solvers: list[str]
    solve: Callable[[str, float], Fit]
    objective: Callable[[Fit], float]


def penalty(weights: np.ndarray, l1: float, l2: float) -> float:
    return float(l1 * np.abs(weights).sum() + l2 / 2 * weights @ weights)


def liblinear(data: Json, l1: float, l2: float) -> Problem:
    from liblinear.liblinearutil import parameter, problem, train

    features, labels = load(data, "train")
    features, signs = features.astype(np.float64), 2 * labels.astype(np.float64) - 1
    # The copy into LIBLINEAR's own layout is slow Python, so it is left out of the time.
    prepared = problem(signs, features, bias=1)

    def solve(solver: str, tolerance: float) -> Fit:
        cost = 1 / (len(signs) * (l1 + l2))
        model = train(prepared, parameter(f"{solver} -B 1 -c {cost} -e {tolerance} -q"))
        found = np.ctypeslib.as_array(model.w, (features.shape[1] + 1,)) * model.label[0]
        return found[:-1], found[-1]

    def objective(fit: Fit) -> float:
        margins = signs * (features @ fit[0] + fit[1])
        return float(np.logaddexp(0, -margins).mean()) + penalty(fit[0], l1, l2)

    # -R frees the intercept. The dual solver lacks it, and counts if it comes close enough anyway.
    return Problem(["-s 6 -R"] if l1 else ["-s 0 -R", "-s 7"], solve, objective)


def elastic_net(data: Json, l1: float, l2: float) -> Problem:
    from sklearn.linear_model import ElasticNet

    features, labels = load(data, "train")

    def solve(solver: str, tolerance: float) -> Fit:
        precision, selection = solver.split()
        model: Any = ElasticNet(
            l1 + l2,
            l1_ratio=l1 / (l1 + l2),
            precompute=True,
            selection=selection,
            random_state=0,
            tol=tolerance,
            max_iter=20_000,
        ).fit(features.astype(precision, copy=False), labels.astype(precision, copy=False))
        return model.coef_.astype(np.float64), float(model.intercept_)

    def objective(fit: Fit) -> float:
        return float(np.mean((features @ fit[0] + fit[1] - labels) ** 2) / 2) + penalty(fit[0], l1, l2)

    solvers = [" ".join(pair) for pair in itertools.product(("float64", "float32"), ("cyclic", "random"))]
    return Problem(solvers, solve, objective)


PROBLEMS = {"logistic": liblinear, "squared": elastic_net}


def fastest_solver(data: Json, threads: int, l1: float, l2: float, gap: float) -> Json:
    """The solver and the loosest tolerance that come within `gap` of the minimum soonest.

    The first solver, run far past that, gives the minimum.
    """

    def search() -> Json:
        solvers, solve, objective = PROBLEMS[data["loss"]](data, l1, l2)
        minimum = objective(solve(solvers[0], TOLERANCES[-1]))
        best, least = {}, float("inf")
        for solver in solvers:

            def ends_search(tolerance: float) -> bool:
                nonlocal best, least
                cost, fit = timed(lambda: solve(solver, tolerance))
                is_near = objective(fit) <= minimum * (1 + gap)
                if is_near and cost["cpuSeconds"] < least:
                    best, least = {"solver": solver, "tolerance": tolerance}, cost["cpuSeconds"]
                return is_near or cost["cpuSeconds"] > least

            bisect.bisect_left(TOLERANCES, True, key=ends_search)
        return best

    return remembered(data, f"solver-{l1}-{l2}-{gap}", search)


def to_minimum(data: Json, l1: float, l2: float, solver: str, tolerance: float, **_: object) -> Json:
    problem = PROBLEMS[data["loss"]](data, l1, l2)
    cost, fit = timed(lambda: problem.solve(solver, tolerance))
    return cost | {"objective": problem.objective(fit)}


def cross_validated(data: Json, threads: int, test: bool) -> Json:
    """The time includes what tabfit does by itself: indicators for levels and blanks, and scaling."""
    import pandas as pd
    from sklearn.linear_model import LassoCV, LogisticRegressionCV

    features, labels, classes = training_rows(data)

    def fit() -> Callable[[Any], np.ndarray]:
        numbers = pd.DataFrame(features).select_dtypes("number")
        means = numbers.loc[:, numbers.isna().any()].mean()

        def indicated(rows: Any) -> np.ndarray:
            if isinstance(rows, np.ndarray):
                return rows
            blanks = rows[means.index].isna().add_suffix(" blank")
            return pd.get_dummies(rows.fillna(means)).join(blanks).to_numpy(np.float64)

        matrix = indicated(features)
        centres, scales = matrix.mean(axis=0), matrix.std(axis=0)
        scales[scales == 0] = 1
        model: Any = LassoCV() if classes is None else LogisticRegressionCV(scoring="neg_log_loss")
        model.fit((matrix - centres) / scales, labels)
        predict = model.predict if classes is None else model.predict_proba
        return lambda rows: predict((indicated(rows) - centres) / scales)

    cost, predict = timed(fit)
    return cost | (test_loss(data, features, classes, predict) if test else {})
