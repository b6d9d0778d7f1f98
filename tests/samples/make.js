// Writes a model of each kind to a new folder for the current format version, with new data and
// what the model makes of it. Run it once for each version: `node tests/samples/make.js`.

import { mkdirSync, writeFileSync } from "node:fs";
import { train } from "tabfit";
import { customers, toCsv } from "../support/data.js";
import { headerOf } from "../support/model-file.js";

const people = (count, seed) =>
  customers(count, seed).map((row, at) => ({
    ...row,
    joined: `2024-${String(1 + (at % 12)).padStart(2, "0")}-${10 + (row.age % 18)}`,
    note: `the ${row.churned === "yes" ? "late" : "quick"} parcel came to ${row.city} on day ${at % 41}`,
    visits: Math.floor(row.age / 10) + (at % 3),
    exposure: (at % 4) / 10,
    share: 1 + (at % 2),
  }));
const sign = (row) => (row.churned === "yes" ? 1 : -1);
const lines = (line) => (rows) => `${rows.map(line).join("\n")}\n`;
const libsvm = lines((row) => `${sign(row)} 1:${row.age} ${row.city.length}:1 9:${row.spend ?? 0}`);
const vw = lines((row) => `${sign(row)} |user age:${row.age / 50} |place ${row.city}`);

const trees = { algorithm: "gbdt", iterations: 4, leaves: 5, ignore: ["note"] };
const linear = { algorithm: "cd", iterations: 4 };
const KINDS = {
  "trees-logistic": [toCsv, { ...trees, target: "churned", validation: 0.2 }],
  "trees-softmax": [toCsv, { ...trees, target: "city", algorithm: "goss", weight: "share" }],
  "trees-poisson": [toCsv, { ...trees, target: "visits", loss: "poisson", offset: "exposure" }],
  "trees-quantile": [toCsv, { ...trees, target: "age", loss: "quantile", quantile: 0.8 }],
  "linear-huber": [toCsv, { ...linear, target: "age", loss: "huber", ignore: ["note"] }],
  "linear-text": [toCsv, { ...linear, target: "churned", read: { types: { note: "text" } } }],
  "linear-libsvm": [libsvm, { ...linear, algorithm: "sgd", loss: "hinge" }],
  "linear-vw": [vw, { ...linear, interactions: ["up"] }],
  "trees-tweedie": [
    toCsv,
    { ...trees, target: "visits", loss: "tweedie", exposure: "share", monotone: { age: 1 } },
  ],
  "trees-threshold": [toCsv, { ...trees, target: "churned", validation: 0.4, threshold: 0.2 }],
  "linear-gamma-path": [
    toCsv,
    { algorithm: "cd", target: "age", loss: "gamma", l1: "cv", features: ["visits", "city"] },
  ],
  auto: [toCsv, { target: "age", iterations: 4, ignore: ["note"] }],
};

let folder;
for (const [kind, [write, options]] of Object.entries(KINDS)) {
  const model = await train(write(people(150, 1)), { ...options, seed: 1 });
  const saved = await model.save();
  if (!folder) {
    folder = new URL(`v${headerOf(saved).version}/`, import.meta.url);
    // It throws if the folder exists, since a released sample must never change.
    mkdirSync(folder);
  }
  const data = write(people(8, 2));
  const expected = {
    data,
    scores: [...(await model.predictRaw(data))],
    predictions: [...(await model.predict(data))],
    options: model.options,
    warnings: model.warnings,
    objectives: model.history.map((progress) => progress.objective),
    importance: await model.importance(),
    heldOutLoss: model.heldOut?.loss,
    report: model.report,
    threshold: model.threshold,
    penalties: model.path?.map((step) => step.penalty),
    upper: model.hasIntervals ? [...(await model.predictInterval(data)).upper] : undefined,
  };
  writeFileSync(new URL(`${kind}.tabfit`, folder), saved);
  writeFileSync(new URL(`${kind}.expected`, folder), `${JSON.stringify(expected)}\n`);
}
