"""Polars, DuckDB and Vowpal Wabbit, which start from a file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from measuring import timed
from store import Json


def polars(data: Json, threads: int, test: bool) -> Json:
    import polars as pl

    cost, table = timed(lambda: pl.read_csv(Path(data["folder"], "train.csv"), try_parse_dates=True))
    return cost | {"contents": f"{len(table)} rows, {sum(table.null_count().row(0))} blanks"}


def duckdb(data: Json, threads: int, test: bool) -> Json:
    from duckdb import connect

    database = connect(config={"threads": threads})
    path = str(Path(data["folder"], "train.csv")).replace("'", "''")
    cost, _ = timed(lambda: database.execute(f"create table t as from read_csv('{path}')"))
    rows, *filled = database.execute("select count(*), count(columns(*)) from t").fetchall()[0]
    return cost | {"contents": f"{rows} rows, {rows * len(filled) - sum(filled)} blanks"}


def vowpal_wabbit(data: Json, threads: int, test: bool) -> Json:
    from vowpalwabbit import Workspace

    def run(*words: object) -> None:
        Workspace(arg_list=["--quiet", "--loss_function=logistic", *map(str, words)]).finish()

    training, testing = (Path(data["folder"], f"{part}.vw") for part in ("train", "test"))
    with TemporaryDirectory() as scratch:
        model, scores = Path(scratch, "model"), Path(scratch, "scores")
        cost, _ = timed(lambda: run("-d", training, "-f", model))
        if not test:
            return cost
        run("-d", testing, "-i", model, "-t", "-p", scores)
        signs = np.array([float(line.split()[0]) for line in testing.read_text().splitlines()])
        return cost | {"loss": np.logaddexp(0, -signs * np.loadtxt(scores)).mean()}
