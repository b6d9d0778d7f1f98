"""LIBLINEAR and scikit-learn, each judged on tabfit's objective, whose intercept is not penalised."""

import itertools
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from store import Json, load, remembered
from timing import timed

Fit = tuple[np.ndarray, float]
TOLERANCES = [10 ** (-step / 4) for step in range(-4, 33)]


def race(
    data: Json,
    name: str,
    solvers: list[str],
    solve: Callable[[str, float], Fit],
    objective: Callable[[Fit], float],
    gap: float,
    repeat: Json,
) -> Json:
    """Times the fastest solver, each at the loosest tolerance that brings it within `gap`.

    The first solver, run far past that, gives the minimum.
    """

    def loosest(solver: str, minimum: float) -> float | None:
        def is_close(tolerance: float) -> bool:
            return objective(solve(solver, tolerance)) <= minimum * (1 + gap)

        position = bisect_left(TOLERANCES, True, key=is_close)
        return TOLERANCES[position] if position < len(TOLERANCES) else None

    def search() -> Json:
        minimum = objective(solve(solvers[0], TOLERANCES[-1]))
        return {"minimum": minimum, "tolerances": {each: loosest(each, minimum) for each in solvers}}

    found = remembered(data, name, search)
    seconds, solver = min(
        (timed(partial(solve, solver, tolerance), repeat)[0], solver)
        for solver, tolerance in found["tolerances"].items()
        if tolerance
    )
    return {"seconds": seconds, "solver": solver, "minimum": found["minimum"]}


def penalty(weights: np.ndarray, l1: float, l2: float) -> float:
    return float(l1 * np.abs(weights).sum() + l2 / 2 * weights @ weights)


def liblinear(data: Json, threads: int, repeat: Json, l1: float, l2: float, gap: float) -> Json:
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
    solvers = ["-s 6 -R"] if l1 else ["-s 0 -R", "-s 7"]
    return race(data, f"liblinear-{l1}-{l2}-{gap}", solvers, solve, objective, gap, repeat)


def elastic_net(data: Json, threads: int, repeat: Json, l1: float, l2: float, gap: float) -> Json:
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
    return race(data, f"elastic-net-{l1}-{l2}-{gap}", solvers, solve, objective, gap, repeat)
