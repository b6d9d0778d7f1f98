"""The benchmark's own seeded data."""

from pathlib import Path
from typing import Any

import numpy as np

from store import Json, cached, write_matrix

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
    features = random.standard_normal((rows + min(rows, 100_000), columns), np.float32)
    if classes == 2:
        labels = coin(random, signal(random, features))
        return write_matrix(folder, features, labels, rows, "logistic")
    scores = np.stack([signal(random, features) for _ in range(classes)], axis=1)
    labels = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    return write_matrix(folder, features, labels, rows, "softmax")


def correlated(folder: Path, rows: int, columns: int) -> Json:
    """Neighbouring columns correlate at 0.9, and a fifth of the true weights are not zero."""
    random = np.random.default_rng(2)
    features = random.standard_normal((columns, rows))
    for column in range(1, columns):
        features[column] = 0.9 * features[column - 1] + 0.19**0.5 * features[column]
    weights = random.normal(size=columns) * (random.random(columns) < 0.2)
    labels = weights @ features + 3 * random.normal(size=rows)
    return write_matrix(folder, features.T, labels, rows, "squared")


def documents(rows: int) -> tuple[Any, np.ndarray]:
    """TF-IDF rows of unit length, with about 65 of 47,000 words: Zipf's law, bent by 50 topics."""
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import TfidfTransformer

    random, words = np.random.default_rng(3), 47_000
    row_of = np.repeat(np.arange(rows), 5 + random.gamma(3, 22.5, rows).astype(int))
    shares = 1 / (np.arange(words) + 10.0) ** 1.1
    ranks = random.choice(words, len(row_of), p=shares / shares.sum())
    topical = random.random(len(row_of)) < 0.3
    ranks = (ranks + topical * random.integers(0, 50, rows)[row_of] * 97) % words
    entries = (row_of, random.permutation(words)[ranks])
    counts = csr_matrix((np.ones(len(row_of), np.float32), entries), (rows, words))
    features = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    features.sort_indices()
    scores = features @ (random.normal(size=words) * (random.random(words) < 0.1))
    return features, coin(random, 4 * (scores - scores.mean()) / scores.std() - 0.3)


def sparse(folder: Path, rows: int) -> Json:
    return write_matrix(folder, *documents(rows + 20_000), rows, "logistic")


def vw(folder: Path, rows: int) -> Json:
    features, labels = documents(rows + 20_000)
    for part, chosen in (("train", range(rows)), ("test", range(rows, len(labels)))):
        with open(folder / f"{part}.vw", "w") as file:
            for row in chosen:
                entries = slice(*features.indptr[row : row + 2])
                pairs = zip(features.indices[entries].tolist(), features.data[entries].tolist())
                words = " ".join(f"w{index}:{value:.4f}" for index, value in pairs)
                file.write(f"{1 if labels[row] else -1} |text {words}\n")
    return {"layout": "vw", "loss": "logistic"}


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


SETS: dict[str, tuple[Any, ...]] = {
    "dense": (dense, 500_000, 28, 2),
    "dense-200k": (dense, 200_000, 28, 2),
    "wide": (dense, 5_000, 2_000, 2),
    "classes": (dense, 50_000, 28, 10),
    "correlated": (correlated, 100_000, 200),
    "text": (sparse, 200_000),
    "text-20k": (sparse, 20_000),
    "vw": (vw, 200_000),
    "csv-1k": (table, 1_000, 10),
    "csv-base": (table, 60_000, 20),
    "csv-50mb": (table, 300_000, 20),
    "csv-100mb": (table, 600_000, 20),
    "csv-wide": (table, 60_000, 200),
    "parquet": (table_and_parquet, 1_000_000, 20),
    "csv-1gb": (table, 6_000_000, 20),
}


def make(cache: str, name: str, scale: float) -> Json:
    write, rows, *shape = SETS[name]
    return cached(cache, name, write, max(round(rows * scale), min(rows, 1_000)), *shape)
