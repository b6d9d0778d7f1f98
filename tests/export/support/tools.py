"""Runs and trains models in the real tools: one JSON request a line in, one answer a line out."""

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


def partial_dependence(file, columns, column, output, points):
    """scikit-learn's grid and brute-force means, for one output of an exported model."""
    from sklearn import base, inspection

    booster = booster_of(file)
    table = table_of(columns, booster)

    class Exported(base.RegressorMixin, base.BaseEstimator):
        def fit(self):
            self.fitted_ = True
            return self

        def predict(self, rows):
            return booster.predict(rows.astype(table.dtypes)).reshape(len(rows), -1)[:, output]

    categories = [c["name"] for c in columns if c["type"] == "category"]
    found = inspection.partial_dependence(
        Exported().fit(), table, [column], categorical_features=categories, grid_resolution=points, method="brute"
    )
    return {"values": list(found["grid_values"][0]), "predictions": found["average"]}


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


def shoppers(random, count, town, blanks):
    """Numbers with zeros and blanks, and categories of words and of numbers."""
    import pandas as pd

    def drawn(values, share=0.1):
        return pd.Series(values).mask(random.random(count) < share)

    towns = ["Oslo", "NA", "None", " Bern", "oslo", town, *(f"t{n}" for n in range(70))]
    return pd.DataFrame({
        "price": drawn(random.normal(size=count).round(2)),
        "change": drawn(random.integers(-3, 4, count) / 10, blanks),
        "stock": drawn(random.normal(size=count) * (random.random(count) < 0.6), blanks),
        "town": pd.Categorical(drawn(np.array(towns)[(76 * random.random(count) ** 2).astype(int)]), towns),
        "shop": pd.Categorical(random.integers(0, 9, count) * 100 - 200, np.arange(9) * 100 - 200),
    })


def trained(_, library, settings, labels=None, matrix=False, categories=True, explain=True, town="Riga", ordered=False):
    """Trains a model, and scores new rows, among them some on and beside each of its thresholds."""
    import lightgbm
    import pandas as pd
    import xgboost

    random = np.random.default_rng(1)
    table, later = shoppers(random, 800, town, 0), shoppers(random, 300, town, 0.1)
    y = table.price.fillna(1) + np.sin(20 * table.change) + 2 * (table.stock == 0) + table.stock
    y = (y + np.sin(table.town.cat.codes) + np.cos(5 * table.shop.cat.codes)).to_numpy() / 3
    if labels == "positive":
        y = np.exp(y / 2)
    elif labels:
        y = pd.qcut(y, labels, labels=False).clip(0, labels - 1) * (random.random(800) < 0.8)

    def given(rows):
        if ordered:
            rows = rows.assign(shop=rows.shop.cat.as_ordered())
        if not matrix:
            return rows
        codes = {name: rows[name].cat.codes.replace(-1, np.nan) for name in ["town", "shop"]}
        return rows.assign(**codes).to_numpy(np.float64)

    if library == "lightgbm":
        named = {"categorical_feature": [3, 4]} if matrix and categories else {}
        settings = {"verbose": -1, "num_threads": 1, "min_data_per_group": 5, "cat_smooth": 1, **settings}
        booster = lightgbm.train(settings, lightgbm.Dataset(given(table), y, **named), 8)
        text = booster.model_to_string()
        cuts = [float(cut) for line in re.findall("^threshold=(.*)", text, re.M) for cut in line.split()]
    else:
        types = {"feature_types": list("qqqcc")} if matrix and categories else {}
        wrapped = lambda rows, y=None: xgboost.DMatrix(rows, y, enable_categorical=True, **types)
        booster = xgboost.train({"nthread": 1, "max_depth": 4, **settings}, wrapped(given(table), y), 8)
        text = booster.save_raw("json").decode()
        lists = re.findall(r'"split_conditions":(\[.*?\])', text)
        singles = np.array([cut for each in lists for cut in json.loads(each)], np.float32)
        # A double rounds up to the threshold from halfway to the single below.
        cuts = [*singles.astype(float), *(singles.astype(float) + np.nextafter(singles, -np.inf)) / 2]

    cuts = np.array([0, 1e-36, -1e-36, *(cut for cut in sorted(set(cuts)) if abs(cut) < 1e30)])
    edges = np.concatenate([cuts, np.nextafter(cuts, np.inf), np.nextafter(cuts, -np.inf)])
    probes = later.sample(len(edges), replace=True, random_state=1).assign(price=edges, change=edges, stock=edges)
    rows = given(pd.concat([later, probes], ignore_index=True))
    if matrix:
        rows[:20, 3:] = [[500, 77]]
    answer = {"text": text, "rows": pd.DataFrame(rows).astype(object).replace(np.nan, None).values.tolist()}
    scored = rows if library == "lightgbm" else wrapped(rows)
    answer["predictions"] = booster.predict(scored)
    if explain:
        option = "pred_contrib" if library == "lightgbm" else "pred_contribs"
        answer["contributions"] = booster.predict(scored, **{option: True})
    return answer


for line in sys.stdin.buffer:
    request = json.loads(line)
    try:
        answer = globals()[request.pop("tool")](base64.b64decode(request.pop("file")), **request)
    except Exception:
        answer = {"error": traceback.format_exc()}
    # The tools log to standard output too, so answers are marked.
    print("\nanswer", json.dumps(answer, default=lambda array: array.ravel().tolist()), flush=True)
