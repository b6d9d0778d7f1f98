"""Every data set of the benchmark, by name."""

from typing import Any

import real
import shapes
import synthetic
from store import Json, cached

# The function that writes a set, its rows, and its other settings.
SETS: dict[str, tuple[Any, ...]] = {
    "dense": (synthetic.dense, 500_000, 28, 2),
    "dense-40k": (synthetic.dense, 40_000, 28, 2),
    "wide": (synthetic.dense, 5_000, 2_000, 2),
    "classes": (synthetic.dense, 50_000, 28, 10),
    "correlated": (synthetic.correlated, 100_000, 200),
    "mixed": (synthetic.mixed, 200_000, 30),
    "mixed-40k": (synthetic.mixed, 40_000, 30),
    "mixed-wide": (synthetic.mixed, 100_000, 200),
    "words": (synthetic.sparse, 100_000, 0, 1),
    "words-20k": (synthetic.sparse, 20_000, 0, 1),
    "words-vw": (synthetic.vw, 100_000, 0, 1),
    "topics": (synthetic.sparse, 200_000, 0.5, 40),
    "topics-vw": (synthetic.vw, 200_000, 0.5, 40),
    "csv-10mb": (synthetic.table, 60_000, 20),
    "csv-50mb": (synthetic.table, 300_000, 20),
    "csv-100mb": (synthetic.table, 600_000, 20),
    "csv-1gb": (synthetic.table, 6_000_000, 20),
    "csv-wide": (synthetic.table, 60_000, 200),
    "parquet": (synthetic.table_and_parquet, 1_000_000, 20),
    "events": (synthetic.log, 500_000, "server"),
    "orders": (synthetic.log, 500_000, "shop"),
    "flights": (real.flights, 336_776),
    "flights-sparse": (real.flights_sparse, 84_000),
    "flights-vw": (real.flights_vw, 336_776),
    "flights-numbers": (real.flights_numbers, 336_776),
    "flights-dates": (real.flights_dates, 336_776),
    "plain": (shapes.levels, 20_000, 0),
    "5000-levels": (shapes.levels, 20_000, 5_000),
    "50000-levels": (shapes.levels, 200_000, 50_000),
    "100-classes": (shapes.classes, 2_000, 100),
    "200-classes": (shapes.classes, 2_000, 200),
    "1000-classes": (shapes.classes, 2_000, 1_000),
    "100-intents": (shapes.intents, 10_000, 100),
    "1000-intents": (shapes.intents, 10_000, 1_000),
    "2000-words": (shapes.long_text, 500, 2_000),
    "20000-words": (shapes.long_text, 500, 20_000),
    "10000-columns": (shapes.wide, 50, 10_000),
    "100000-columns": (shapes.wide, 50, 100_000),
}

# A public table's target and loss, and its identifiers and what gives the target away.
TABLES: dict[str, tuple[str, str, list[str]]] = {
    "carData/Salaries": ("salary", "squared", []),
    "carData/TitanicSurvival": ("survived", "logistic", []),
    "DAAG/nassCDS": ("dead", "logistic", ["caseid", "injSeverity"]),
    "Ecdat/Star": ("tmathssk", "squared", []),
    "Ecdat/Yogurt": ("choice", "softmax", []),
    "ggplot2/diamonds": ("price", "squared", []),
    "ISLR/Wage": ("logwage", "squared", ["wage"]),
    "mlmRev/egsingle": ("math", "squared", ["childid"]),
    "modeldata/check_times": ("check_time", "squared", ["package"]),
    "modeldata/wa_churn": ("churn", "logistic", []),
    "openintro/email": ("spam", "logistic", ["time"]),
}


def make(cache: str, names: list[str], scale: float) -> dict[str, Json]:
    def one(name: str) -> Json:
        if name in TABLES:
            return cached(cache, name.replace("/", "-"), real.from_package, name, *TABLES[name])
        write, rows, *shape = SETS[name]
        return cached(cache, name, write, max(round(rows * scale), min(rows, 2_000)), *shape)

    return {name: one(name) for name in names}
