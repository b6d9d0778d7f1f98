import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, sales } from "./support/cases.js";

const GBDT = { algorithm: "gbdt", iterations: 5 };
const FORMATS = ["lightgbm", "onnx"];

const refused = (work, message) => assert.rejects(work, { code: "notExportable", message });

test("free text is refused by name, or left out by auto under `exportable`", async () => {
  const rows = sales("logistic", 200).map((row, at) => ({
    ...row,
    extra: `customer ${at} wrote that she ${row.y} with us`,
  }));
  const model = await fit(rows, GBDT);
  for (const format of FORMATS) {
    await refused(model.export(format), new RegExp(`text of "extra".*exportable: "${format}"`));
    const exportable = await fit(rows, { exportable: format, iterations: 5 });
    assert.deepEqual(exportable.report.leftOut, ["extra"]);
    assert.ok((await exportable.export(format)).length > 0);
  }
});

test("Vowpal Wabbit's hashed features are refused, and under `exportable` before training", async () => {
  const lines = "1 |weather sunny\n-1 |weather rainy\n".repeat(30);
  const model = await fit(lines, { algorithm: "cd" });
  for (const format of FORMATS) {
    await refused(model.export(format), /hashed features/);
    await refused(fit(lines, { exportable: format }), /hashed features/);
  }
});

test("LightGBM's format has no hinge loss and no offsets", async () => {
  const rows = sales("poisson", 200);
  const hinge = await fit(sales("hinge", 200), { algorithm: "sgd", loss: "hinge" });
  await refused(hinge.export("lightgbm"), /hinge loss.*ONNX/);
  const withOffset = await fit(rows, { ...GBDT, offset: "visits" });
  await refused(withOffset.export("lightgbm"), /offset column "visits"/);
  const days = rows.map((row) => ({ ...row, days: row.visits + 4 }));
  const settings = { loss: "poisson", exposure: "days", exportable: "lightgbm" };
  await refused(fit(days, settings), /exposure column "days"/);
});

test("LightGBM's format has no use for values that it reads as zero", async () => {
  const rows = Array.from({ length: 200 }, (_, at) => ({ mass: (at % 10) * 1e-40, y: at % 10 }));
  for (const options of [GBDT, { algorithm: "cd" }]) {
    await refused((await fit(rows, options)).export("lightgbm"), /"mass".*1e-35/);
  }
});

test("an unknown format is an error that lists the formats", async () => {
  const model = await fit(sales("squared", 100), GBDT);
  await assert.rejects(model.export("xgboost"), { name: "TabfitError", message: /lightgbm.*onnx/ });
});
