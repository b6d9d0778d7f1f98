"""Small tables of awkward shapes, on which `auto` could run away, and a plain one to compare."""

from pathlib import Path

import numpy as np
import pandas as pd

from store import Json
from synthetic import signal


def write(folder: Path, table: pd.DataFrame, labels: np.ndarray, loss: str) -> Json:
    """The table has twice the training rows: its second half is the test part."""
    names = labels.round(3) if loss == "squared" else [f"class {label}" for label in labels]
    table, rows = table.rename(columns=lambda name: f"x{name}").assign(y=names), len(table) // 2
    table[:rows].to_csv(folder / "train.csv", index=False)
    table[rows:].to_csv(folder / "test.csv", index=False)
    return {"layout": "csv", "loss": loss, "target": "y"}


def levels(folder: Path, rows: int, count: int) -> Json:
    """Eight numbers and, unless `count` is 0, a category whose levels each move the label."""
    random = np.random.default_rng(5)
    numbers = random.standard_normal((2 * rows, 8)).round(3)
    table, labels = pd.DataFrame(numbers), signal(random, numbers) + random.normal(size=2 * rows)
    if count:
        codes = random.integers(count, size=2 * rows)
        table["shop"] = [f"s{code}" for code in codes]
        labels += random.normal(size=count)[codes]
    return write(folder, table, labels, "squared")


def classes(folder: Path, rows: int, count: int) -> Json:
    """Each class is a cloud in eight dimensions, and the clouds overlap."""
    random = np.random.default_rng(6)
    labels = np.arange(2 * rows) % count
    numbers = 2 * random.normal(size=(count, 8))[labels] + random.normal(size=(2 * rows, 8))
    return write(folder, pd.DataFrame(numbers.round(3)), labels, "softmax")


def long_text(folder: Path, rows: int, words: int) -> Json:
    """Three topics that each shift a twentieth of the words, beside a number that says nothing."""
    random = np.random.default_rng(7)
    labels, shares = np.arange(2 * rows) % 3, 1 / (np.arange(20_000) + 10.0)
    ranks = random.choice(len(shares), (2 * rows, words), p=shares / shares.sum())
    ranks += (random.random(ranks.shape) < 0.05) * 97 * (labels[:, None] + 1)
    texts = [" ".join(f"w{rank}" for rank in row) for row in ranks.tolist()]
    table = pd.DataFrame({"text": texts, "number": random.normal(size=2 * rows).round(3)})
    return write(folder, table, labels, "softmax")


def wide(folder: Path, rows: int, columns: int) -> Json:
    """The class shifts one column in fifty. The target is among the `columns`."""
    random = np.random.default_rng(8)
    labels, numbers = np.arange(2 * rows) % 2, random.standard_normal((2 * rows, columns - 1))
    numbers[:, ::50] += 0.8 * labels[:, None]
    return write(folder, pd.DataFrame(numbers.round(2)), labels, "logistic")


def intents(folder: Path, rows: int, count: int) -> Json:
    """Sentences of twelve words, a third of them from twenty that belong to the class."""
    random = np.random.default_rng(9)
    labels, shares = np.arange(2 * rows) % count, 1 / (np.arange(5000) + 3.0)
    ranks = random.choice(len(shares), (2 * rows, 12), p=shares / shares.sum())
    own = random.integers(len(shares), size=(count, 20))
    chosen = own[labels[:, None], random.integers(20, size=ranks.shape)]
    ranks = np.where(random.random(ranks.shape) < 1 / 3, chosen, ranks)
    texts = [" ".join(f"w{rank}" for rank in row) for row in ranks.tolist()]
    return write(folder, pd.DataFrame({"text": texts}), labels, "softmax")
