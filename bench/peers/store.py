"""Data sets on disk, as both tabfit and its peers read them.

A set is a folder with about.json and the parts `train` and `test`. A part is one text file, or raw
little-endian arrays: `values` and `labels` as float32, and for sparse rows `indptr` and `indices`.
"""

import hashlib
import inspect
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Json = dict[str, Any]


def cached(cache: str, name: str, write: Callable[..., Json], *settings: object) -> Json:
    """The set that `write` makes. It is made again when `write` or its settings change."""
    recipe = hashlib.sha256(f"{inspect.getsource(write)}{settings}".encode()).hexdigest()[:8]
    folder = Path(cache, f"{name}-{recipe}")
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=cache))
        try:
            (draft / "about.json").write_text(json.dumps(write(draft, *settings)))
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return {"folder": str(folder), **json.loads((folder / "about.json").read_text())}


def remembered(data: Json, name: str, search: Callable[[], Json]) -> Json:
    """The result of a search that depends only on the data, such as a solver's tolerance."""
    path = Path(data["folder"], f"{name}.json")
    if not path.exists():
        path.write_text(json.dumps(search()))
    return json.loads(path.read_text())


def write_matrix(folder: Path, features: Any, labels: np.ndarray, rows: int, loss: str) -> Json:
    """Writes the first `rows` rows as the training part and the rest as the test part."""
    dense = isinstance(features, np.ndarray)
    for part, chosen in (("train", slice(rows)), ("test", slice(rows, None))):
        matrix = features[chosen]
        labels[chosen].astype("<f4").tofile(folder / f"{part}.labels")
        (matrix if dense else matrix.data).astype("<f4").tofile(folder / f"{part}.values")
        if not dense:
            matrix.indptr.astype("<u4").tofile(folder / f"{part}.indptr")
            matrix.indices.astype("<u4").tofile(folder / f"{part}.indices")
    return {"layout": "dense" if dense else "csr", "cols": features.shape[1], "loss": loss}


def write_vw(folder: Path, features: Any, labels: np.ndarray, rows: int) -> Json:
    """Sparse rows of two classes as Vowpal Wabbit's text, split as by `write_matrix`."""
    for part, chosen in (("train", range(rows)), ("test", range(rows, len(labels)))):
        with open(folder / f"{part}.vw", "w") as file:
            for row in chosen:
                entries = slice(*features.indptr[row : row + 2])
                pairs = zip(features.indices[entries].tolist(), features.data[entries].tolist())
                words = " ".join(f"w{at}" if value == 1 else f"w{at}:{value:.4f}" for at, value in pairs)
                file.write(f"{1 if labels[row] else -1} |text {words}\n")
    return {"layout": "vw", "loss": "logistic"}


def load(data: Json, part: str, like: Any = None) -> tuple[Any, np.ndarray]:
    """A part's features and labels. In a table, words are categories: those of `like`, if given."""
    path = Path(data["folder"], part)
    if data["layout"] == "csv":
        import pandas as pd

        table = pd.read_csv(f"{path}.csv", keep_default_na=False, na_values=[""], engine="pyarrow")
        labels = table.pop(data["target"]).to_numpy()
        for name in table.select_dtypes(exclude="number"):
            table[name] = table[name].astype("category")
            if like is not None:
                table[name] = table[name].cat.set_categories(like[name].cat.categories)
        return table, labels
    values, labels = (np.fromfile(f"{path}.{name}", "<f4") for name in ("values", "labels"))
    if data["layout"] == "dense":
        return values.reshape(-1, data["cols"]), labels
    from scipy.sparse import csr_matrix

    indices, indptr = (np.fromfile(f"{path}.{name}", "<i4") for name in ("indices", "indptr"))
    return csr_matrix((values, indices, indptr), (len(labels), data["cols"])), labels
