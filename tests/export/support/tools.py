"""Runs exported models in the real tools: one JSON request a line in, one answer a line out."""

import base64
import json
import re
import sys
import tempfile
import traceback
from pathlib import Path

import numpy as np


def documented(name):
    """A function that docs/export.md gives its readers."""
    page = (Path(__file__).parents[3] / "docs" / "export.md").read_text(encoding="utf-8")
    block = next(code for code in re.findall(r"```python\n(.*?)```", page, re.S) if f"def {name}" in code)
    defined = {}
    exec(block, defined)
    return defined[name]


def table_of(columns, booster):
    """The DataFrame that a user would have: pandas infers each type, and words become categories."""
    import pandas as pd

    kinds = {"number": "float64", "category": "category", "date": "object"}
    table = pd.DataFrame({c["name"]: pd.Series(c["values"]).astype(kinds[c["type"]]) for c in columns})
    if booster.num_feature() == len(columns):
        return table
    for column in columns:
        documented("add_date_parts" if column["type"] == "date" else "add_codes")(table, column["name"])
    return table[booster.feature_name()].copy()


def booster_of(file):
    import lightgbm

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.txt")
        path.write_bytes(file)
        return lightgbm.Booster(model_file=path)


def lightgbm_scores(file, columns=None, csr=None, explain=True):
    import lightgbm
    from scipy.sparse import csr_matrix

    booster = booster_of(file)
    if csr:
        shape = (len(csr["indptr"]) - 1, csr["cols"])
        rows = csr_matrix((csr["values"], csr["indices"], csr["indptr"]), shape)
    else:
        rows = table_of(columns, booster)
    contributions = booster.predict(rows, pred_contrib=True) if explain else None
    if csr and explain:
        contributions = contributions.toarray()
    return {
        "names": booster.feature_name(),
        "dumpedNames": booster.dump_model()["feature_names"],
        "gains": booster.feature_importance("gain"),
        "raw": booster.predict(rows, raw_score=True),
        "predictions": booster.predict(rows),
        "savedAgain": lightgbm.Booster(model_str=booster.model_to_string()).predict(rows),
        "contributions": contributions,
    }


def lightgbm_goes_on(file, columns, labels, rounds):
    """Trains more rounds, in the way that docs/export.md shows."""
    import lightgbm

    booster = booster_of(file)
    table = table_of(columns, booster)
    for name, levels in zip(table.select_dtypes("category"), booster.pandas_categorical):
        table[name] = table[name].cat.set_categories(levels)
    settings = {**booster.params, "verbose": -1, "num_threads": 1}
    longer = lightgbm.train(settings, lightgbm.Dataset(table, labels), rounds, init_model=booster)
    return {
        "objective": longer.dump_model()["objective"],
        "rounds": longer.current_iteration(),
        "start": longer.predict(table, raw_score=True, num_iteration=booster.current_iteration()),
        "predictions": longer.predict(table),
    }


def onnx_scores(file, columns):
    import onnx
    import onnxruntime

    onnx.checker.check_model(file, full_check=True)
    session = onnxruntime.InferenceSession(file)
    metadata = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    feed = {}
    for column in columns:
        if column["type"] == "number":
            cells = np.array(column["values"], np.float64)
        elif column["type"] == "date":
            times = np.array([cell or "NaT" for cell in column["values"]], "datetime64[s]")
            cells = (times - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        else:
            cells = np.array(["" if cell is None else str(cell) for cell in column["values"]], object)
        feed[metadata["inputs"][column["name"]]] = cells.reshape(-1, 1)
    names = [output.name for output in session.get_outputs()]
    return {
        "inputs": [[each.name, each.type, each.shape] for each in session.get_inputs()],
        "outputs": [[each.name, each.type, each.shape] for each in session.get_outputs()],
        "metadata": metadata,
        **dict(zip(names, session.run(None, feed))),
    }


for line in sys.stdin.buffer:
    request = json.loads(line)
    try:
        answer = globals()[request.pop("tool")](base64.b64decode(request.pop("file")), **request)
    except Exception:
        answer = {"error": traceback.format_exc()}
    # The tools log to standard output too, so answers are marked.
    print("\nanswer", json.dumps(answer, default=lambda array: array.ravel().tolist()), flush=True)
