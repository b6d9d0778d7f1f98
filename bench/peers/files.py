"""pandas and Vowpal Wabbit, which start from a file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from store import Json
from timing import timed


def read_csv(data: Json, threads: int, repeat: Json) -> Json:
    import pandas as pd

    seconds, table = timed(lambda: pd.read_csv(Path(data["folder"], "train.csv")), repeat)
    return {"seconds": seconds, "rows": len(table), "missing": int(table.isna().sum().sum())}


def vowpal_wabbit(data: Json, threads: int, repeat: Json) -> Json:
    from vowpalwabbit import Workspace

    def run(*words: object) -> None:
        Workspace(arg_list=["--quiet", "--loss_function=logistic", *map(str, words)]).finish()

    train, test = (Path(data["folder"], f"{part}.vw") for part in ("train", "test"))
    with TemporaryDirectory() as scratch:
        model, scores = Path(scratch, "model"), Path(scratch, "scores")
        seconds, _ = timed(lambda: run("-d", train, "-f", model), repeat)
        run("-d", test, "-i", model, "-t", "-p", scores)
        signs = np.array([float(line.split()[0]) for line in test.read_text().splitlines()])
        return {"seconds": seconds, "loss": np.logaddexp(0, -signs * np.loadtxt(scores)).mean()}
