"""The benchmark's own seeded data."""

from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np

from store import Json, write_matrix, write_vw

Random = np.random.Generator


def signal(random: Random, features: np.ndarray) -> np.ndarray:
    """A score with linear terms, products and waves, on up to 28 columns."""
    used = features[:, :28]
    first, second, third = (random.normal(size=used.shape[1]) for _ in range(3))
    products = used * np.roll(used, 1, axis=1)
    return (used @ first + products @ second + np.sin(2 * used) @ third) * 1.6 / used.shape[1] ** 0.5


def coin(random: Random, scores: np.ndarray) -> np.ndarray:
    return scores > random.logistic(size=len(scores))


def dense(folder: Path, rows: int, columns: int, classes: int) -> Json:
    random = np.random.default_rng(1)
    features = random.standard_normal((rows + min(rows // 4, 100_000), columns), np.float32)
    if classes == 2:
        labels = coin(random, signal(random, features))
        return write_matrix(folder, features, labels, rows, "logistic")
    scores = np.stack([signal(random, features) for _ in range(classes)], axis=1)
    labels = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    return write_matrix(folder, features, labels, rows, "softmax")


def correlated(folder: Path, rows: int, columns: int) -> Json:
    """Neighbouring columns correlate at 0.9, and a fifth of the true weights are not zero."""
    random = np.random.default_rng(2)
    features = random.standard_normal((columns, rows + rows // 4))
    for column in range(1, columns):
        features[column] = 0.9 * features[column - 1] + 0.19**0.5 * features[column]
    weights = random.normal(size=columns) * (random.random(columns) < 0.2)
    labels = weights @ features + 3 * random.normal(size=features.shape[1])
    return write_matrix(folder, features.T, labels, rows, "squared")


def documents(rows: int, topical: float, topics: int) -> tuple[Any, np.ndarray]:
    """TF-IDF rows of unit length, with about 65 of 47,000 words, whose counts follow Zipf's law.

    A share `topical` of each row's words come from its topic, which ranks the words in its own way.
    """
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import TfidfTransformer

    random, words = np.random.default_rng(3), 47_000
    row_of = np.repeat(np.arange(rows), 5 + random.gamma(3, 26, rows).astype(int))
    shares = 1 / np.arange(1, words + 1)
    ranks = random.choice(words, len(row_of), p=shares / shares.sum())
    rankings = np.stack([random.permutation(words) for _ in range(topics + 1)])
    topic_of = (random.random(len(row_of)) < topical) * random.integers(1, topics + 1, rows)[row_of]
    entries = (row_of, rankings[topic_of, ranks])
    counts = csr_matrix((np.ones(len(row_of), np.float32), entries), (rows, words))
    features = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    features.sort_indices()
    scores = features @ (random.normal(size=words) * (random.random(words) < 0.1))
    return features, coin(random, 4 * (scores - scores.mean()) / scores.std() - 0.3)


def sparse(folder: Path, rows: int, topical: float, topics: int) -> Json:
    return write_matrix(folder, *documents(rows + rows // 10, topical, topics), rows, "logistic")


def vw(folder: Path, rows: int, topical: float, topics: int) -> Json:
    return write_vw(folder, *documents(rows + rows // 10, topical, topics), rows)


def mixed(folder: Path, rows: int, columns: int) -> Json:
    """Correlated doubles, skewed amounts, counts, flags and categories; a column in four has blanks."""
    import polars as pl

    random, total = np.random.default_rng(10), rows + rows // 4
    hidden = random.standard_normal((total, 5)) @ random.normal(0, 0.3, (5, columns))
    hidden += random.standard_normal((total, columns))
    labels, table = signal(random, hidden) + random.normal(size=total), {}
    for column, values in enumerate(hidden.T):
        kind = column % 10
        if kind in (4, 5):
            values = np.exp(3 + values).round(2)
        elif kind == 6:
            values = random.poisson(np.exp(values / 2))
        elif kind == 7:
            values = (values > 1).astype(int)
        cells = pl.Series(values)
        if kind == 9:
            shares = 1 / np.arange(1, random.integers(4, 24))
            codes = random.choice(len(shares), total, p=shares / shares.sum())
            labels += random.normal(0, 0.3, len(shares))[codes]
            cells = "level " + pl.Series(codes).cast(pl.String)
        if column % 4 == 1:
            cells = cells.scatter(np.flatnonzero(random.random(total) < 0.05), None)
        table[f"x{column}"] = cells
    frame = pl.DataFrame({**table, "y": labels.round(3)})
    frame[:rows].write_csv(folder / "train.csv")
    frame[rows:].write_csv(folder / "test.csv")
    return {"layout": "csv", "loss": "squared", "target": "y"}


def log(folder: Path, rows: int, style: str) -> Json:
    """A unique key, two timestamps, a day and an amount, as a server or a European shop writes them."""
    import polars as pl

    random = np.random.default_rng(11)
    times = np.datetime64("2021-01-01", "ms") + np.sort(random.integers(10**11, size=rows))
    first, second, day = (pl.Series(times + random.integers(most, size=rows)) for most in (1, 10**8, 10**9))
    if style == "server":
        keys = pl.Series([str(UUID(bytes=random.bytes(16), version=4)) for _ in range(rows)])
        formats = "%Y-%m-%dT%H:%M:%S%.3fZ", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d"
    else:
        keys = "ORD-" + pl.Series(random.permutation(rows)).cast(pl.String).str.zfill(8)
        formats = "%d/%m/%Y %H:%M:%S", "%d/%m/%Y %H:%M:%S", "%d/%m/%Y"
    spelled = (column.dt.strftime(form) for column, form in zip((first, second, day), formats))
    table = {"key": keys, **dict(zip(("created", "updated", "due"), spelled))}
    pl.DataFrame({**table, "amount": random.gamma(2, 30, rows).round(2)}).write_csv(folder / "train.csv")
    return {"layout": "csv"}


def table(folder: Path, rows: int, columns: int) -> Json:
    """Four columns in five are numbers, 1% of them blank; the rest are words, half of them quoted."""
    number_cells = np.array([f"{step / 10_000:.4f}," for step in range(-60_000, 60_001)] + [","], "S")
    plain = np.array([f"kind_{level}," for level in range(12)], "S")
    quoted = np.array([f'"Town {level}, North",' for level in range(200)], "S")
    with open(folder / "train.csv", "wb") as file:
        file.write("".join(f"x{column}," for column in range(columns)).encode() + b"label\n")
        for start in range(0, rows, 50_000):
            random = np.random.default_rng([4, start])
            values = random.standard_normal((min(50_000, rows - start), columns)).clip(-6, 6)
            cells = []
            for column, value in enumerate(values.T):
                if column % 5 == 4:
                    levels = plain if column % 10 == 4 else quoted
                    cells.append(levels[(np.abs(value) * len(levels) / 3).astype(int) % len(levels)])
                else:
                    steps = (value * 10_000).astype(int) + 60_000
                    cells.append(number_cells[np.where(random.random(len(value)) < 0.01, -1, steps)])
            labels = coin(random, signal(np.random.default_rng(4), values))
            cells.append(np.where(labels, b"1\n", b"0\n"))
            # Cells are padded with NULs, which is far quicker than formatting each one.
            padded = np.hstack([cell.view(np.uint8).reshape(len(cell), -1) for cell in cells])
            file.write(padded[padded != 0].tobytes())
    return {"layout": "csv", "loss": "logistic", "target": "label"}


def table_and_parquet(folder: Path, rows: int, columns: int) -> Json:
    """The same table also as pandas writes it, with one row group."""
    import pandas as pd

    about = table(folder, rows, columns)
    pd.read_csv(folder / "train.csv").to_parquet(folder / "train.parquet")
    return about
