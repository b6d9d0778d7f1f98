// A model's methods, its saved file, and `tabfit/predict`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel, readData, train } from "tabfit";
import { loadPredictor } from "tabfit/predict";
import { customers, matrix, toCsv } from "../support/data.js";
import { refused } from "../support/refusal.js";

const rows = customers(500);
const trees = { algorithm: "gbdt", iterations: 20, seed: 1 };
const model = await train(rows, { ...trees, target: "churned" });

const sum = (values) => values.reduce((total, value) => total + value, 0);
const assertNear = (a, b) => assert.ok(Math.abs(a - b) < 1e-9, `${a} is not ${b}`);

test("raw scores, probabilities, labels, metrics and explanations agree", async () => {
  const [raw, probabilities, labels, metrics, { columns, base, values }] = await Promise.all(
    ["predictRaw", "predictProba", "predict", "evaluate", "explain"].map((name) =>
      model[name](rows),
    ),
  );
  assert.deepEqual(model.classes, ["no", "yes"]);
  assert.deepEqual(columns, ["age", "city", "spend"]);
  raw.forEach((score, row) => {
    assertNear(probabilities[2 * row], 1 / (1 + Math.exp(score)));
    assertNear(probabilities[2 * row + 1], 1 / (1 + Math.exp(-score)));
    assertNear(base[0] + sum(values.subarray(3 * row, 3 * row + 3)), score);
    assert.equal(labels[row], score > 0 ? "yes" : "no");
  });
  const chance = ({ churned }, row) => probabilities[2 * row + model.classes.indexOf(churned)];
  assertNear(metrics.logLoss, -sum(rows.map(chance).map(Math.log)) / 500);
  assertNear(metrics.accuracy, rows.filter((row, at) => row.churned === labels[at]).length / 500);
  assert.equal(sum(metrics.confusion.flat()), 500);
  assert.equal((await model.evaluate(rows, { positive: "no" })).positiveIndex, 0);
});

test("classes keep their type and order", async () => {
  const cases = [
    [[10, 9], undefined, [9, 10]],
    [[true, false], undefined, [false, true]],
    [["b", "Z", "a"], undefined, ["Z", "a", "b"]],
    [[3, 1, 20], "softmax", [1, 3, 20]],
  ];
  for (const [labels, loss, classes] of cases) {
    const xs = Array.from({ length: 120 }, (_, row) => row % labels.length);
    const data = xs.map((x) => ({ x, y: labels[x] }));
    const classifier = await train(data, { ...trees, target: "y", loss });
    assert.deepEqual(classifier.classes, classes);
    assert.deepEqual(await classifier.predict(data.slice(0, labels.length)), labels);
  }
});

test("importance is shares, largest first", async () => {
  const shares = await (await train(matrix(2000, 3), trees)).importance();
  assert.deepEqual(
    shares.map(({ column }) => column),
    ["c1", "c0", "c2"],
  );
  assertNear(sum(shares.map(({ value }) => value)), 1);
});

test("columns are matched by name, and what cannot be used is told", async () => {
  const shuffled = rows.map(({ age, city, spend }) => ({ extra: [], spend, city, age }));
  assert.deepEqual(await model.predictRaw(shuffled), await model.predictRaw(toCsv(rows)));
  await refused(model.predict("age,spend\n1,2\n"), "missingColumn", /city/);
  const heard = [];
  assert.deepEqual(
    await model.predictRaw([{ age: 30, spend: 20 }], { onWarning: (w) => heard.push(w.code) }),
    await model.predictRaw([{ age: 30, spend: 20, city: null }]),
  );
  assert.deepEqual(heard, ["absentColumn"]);
  assert.deepEqual(await model.predict([]), []);

  const codes = [];
  await model.predict([{ ...rows[0], city: "Rome" }], { onWarning: (w) => codes.push(w.code) });
  assert.deepEqual(codes, ["unseenCategories"]);
});

test("what a model cannot do is refused", async () => {
  await refused(model.coefficients(), "unsupported");
  await refused(model.export("pickle"), "invalidOption", /lightgbm/);
  await refused(model.predict(rows, { onwarning() {} }), "unknownOption", /onWarning/);
  const regression = await train(rows, { ...trees, target: "age" });
  await refused(regression.predictProba(rows), "unsupported");
});

test("`predictCsv` asks for the file in place of a Dataset", async () => {
  await assert.rejects(model.predictCsv(await readData(rows)), /Pass `predictCsv` the file/);
});

test("`predictCsv` adds the predictions to the file", async () => {
  const csv = toCsv(rows);
  const labels = await model.predict(rows);
  for (const source of [csv, new Blob([csv]).stream()]) {
    const [header, ...lines] = (await (await model.predictCsv(source)).text())
      .trim()
      .split(/\r?\n/);
    assert.equal(header, "age,city,spend,churned,prediction,probability_no,probability_yes");
    assert.deepEqual(
      lines.map((line) => line.split(",")[4]),
      labels,
    );
  }
});

test("a saved model opens from any container, however many are open", async () => {
  const saved = await model.save();
  const expected = await model.predictRaw(rows);
  const copies = Array.from({ length: 7 }, () => [saved, saved.buffer, new Blob([saved])]).flat();
  const loaded = await Promise.all(copies.map(loadModel));
  for (const raw of await Promise.all(loaded.map((copy) => copy.predictRaw(rows)))) {
    assert.deepEqual(raw, expected);
  }
  assert.deepEqual(loaded[0].options, model.options);
  assert.deepEqual(await loaded[0].save(), saved);
});

test("a damaged or newer model is refused by both loaders", async () => {
  const text = Buffer.from(await model.save()).toString("latin1");
  const bytes = (string) => Buffer.from(string, "latin1");
  for (const load of [loadModel, loadPredictor]) {
    await refused(load(bytes(text.slice(0, -20))), "damagedModel");
    await refused(load(bytes(text.replace("Bergen", "Bergem"))), "damagedModel");
    await refused(load(new Uint8Array()), "damagedModel");
    await refused(load(bytes(text.replace(/"version":\d+/, '"version":99'))), "newerModel");
    await refused(load("model.tabfit"), "invalidSource");
  }
});

test("the predictor gives the trainer's bits, synchronously", async () => {
  const dated = rows.map((row, at) => ({
    ...row,
    joined: new Date(1.6e12 + at * 9e7),
    note: `order ${at} came ${row.churned === "yes" ? "late and broken" : "on time as usual"}`,
  }));
  const odd = [
    { age: "41", city: "Rome", spend: "1,234.5", joined: "2021-03-04", note: "", churned: "no" },
    { age: Number.NaN, city: null, spend: undefined, joined: null, note: null, churned: null },
  ];
  const read = { types: { note: "text" } };
  for (const target of ["churned", "city", "age"]) {
    for (const algorithm of ["gbdt", "cd"]) {
      const trained = await train(dated, { target, algorithm, iterations: 10, read });
      const predictor = await loadPredictor(await trained.save());
      const all = [...dated, ...odd];
      assert.deepEqual(predictor.classes, trained.classes);
      assert.deepEqual(predictor.predict(all), await trained.predict(all));
      assert.deepEqual(predictor.predict([all[3]]), await trained.predict([all[3]]));
      if (!trained.classes) continue;
      assert.deepEqual(predictor.predictProba(all), await trained.predictProba(all));
    }
  }
});

test("the predictor refuses and warns as the trainer does", async () => {
  const predictor = await loadPredictor(await model.save());
  assert.deepEqual(predictor.columns, model.columns);
  assert.throws(() => predictor.predict(rows, { onwarning() {} }), { code: "unknownOption" });
  assert.throws(() => predictor.predict(rows, { read: { decimal: 1 } }), { code: "invalidOption" });
  assert.throws(() => predictor.predict(rows[0]), { code: "invalidSource" });
  assert.deepEqual(predictor.predict([]), []);
  const codes = [];
  predictor.predict([{ age: 9999, city: "Rome" }], { onWarning: (w) => codes.push(w.code) });
  assert.deepEqual(codes.sort(), ["absentColumn", "outOfRange", "unseenCategories"]);
});

test("the predictor scores Vowpal Wabbit and LibSVM lines, and opens a Response", async () => {
  for (const [lines, options] of [
    [["1 |u ann |i hat:2", "-1 |u bo |i hat", "1 |u bo |i cap"], { interactions: ["ui"] }],
    [["1 1:0.5 7:2", "0 2:1", "1 1:1 2:0.5"], {}],
  ]) {
    const text = `${lines.join("\n")}\n`;
    const trained = await train(text, { algorithm: "cd", ...options });
    const predictor = await loadPredictor(new Response(await trained.save()));
    assert.deepEqual(predictor.predictRaw(lines), await trained.predictRaw(text));
    assert.deepEqual(predictor.predict(lines), await trained.predict(text));
    assert.throws(() => predictor.predict([lines[0], ""]), { code: "badLine", line: 2 });
    assert.throws(() => predictor.predict([{ u: "ann" }]), { code: "invalidSource" });
  }
  await refused(loadPredictor(new Response("", { status: 404 })), "invalidSource", /404/);
});
