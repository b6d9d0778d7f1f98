// `train`, `crossValidate` and their options, as JavaScript sees them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { configure, crossValidate, optionSchema, readData, runtimeInfo, train } from "tabfit";
import { customers, matrix } from "../support/data.js";
import { refused } from "../support/refusal.js";

configure({ threads: 2 });
const rows = customers(600);
const trees = { target: "churned", algorithm: "gbdt", seed: 1 };

test("`configure` holds, and cannot be changed once the engine runs", async () => {
  const { threads, simd, note } = await runtimeInfo();
  assert.deepEqual({ threads, simd, note }, { threads: 2, simd: true, note: undefined });
  configure({ threads: 2 });
  assert.throws(() => configure({ threads: 1 }), { code: "alreadyStarted" });
  assert.throws(() => configure({ threads: 0 }), { code: "invalidOption" });
  assert.throws(() => configure({ thread: 1 }), { code: "unknownOption" });
});

const algorithms = optionSchema.train.find(({ name }) => name === "algorithm").choices;
for (const { value: algorithm } of algorithms) {
  test(`${algorithm} learns, and its \`options\` train the same model again`, async () => {
    const model = await train(rows, { target: 3, algorithm });
    assert.ok((await model.evaluate(customers(600, 2))).auc > 0.9);
    assert.ok(Number.isSafeInteger(model.options.seed));
    const again = await train(rows, model.options);
    assert.deepEqual(await again.predictRaw(rows), await model.predictRaw(rows));
  });
}

test("a bad option is refused by name, and the next call works", async () => {
  const refuse = (options, ...error) => refused(train(rows, { ...trees, ...options }), ...error);
  await refuse({ learning_rate: 0.1 }, "unknownOption", /`learningRate`/);
  await refuse({ onprogress() {} }, "unknownOption", /`onProgress`/);
  await refuse({ read: { delimeter: ";" } }, "unknownOption", /`delimiter`/);
  await refuse({ folds: 3 }, "unknownOption", /folds/);
  await refuse({ topRate: 0.3 }, "unusedOption", /`topRate`.*`goss`/);
  await refuse({ algorithm: "gdbt" }, "invalidOption", /gbdt/);
  for (const leaves of [1, 2.5, "31", Number.NaN, Number.POSITIVE_INFINITY, 31n, () => 31]) {
    await refuse({ leaves }, "invalidOption", /`leaves`/);
  }
  await refuse({ ignore: new Set(["age"]) }, "invalidOption", /`ignore`/);
  await refuse({ signal: new AbortController() }, "invalidOption", /AbortSignal/);
  await refuse({ init: {} }, "invalidOption", /`init`/);
  await refuse({ validation: 1.5 }, "invalidOption", /`validation`/);
  await refuse({ validation: true }, "invalidOption", /`validation`/);
  await refuse({ target: "churn" }, "missingColumn", /churned/);
  await refused(train(rows), "missingColumn", /`target`/);
  await train(rows, { ...trees, topRate: 0.2, tolerance: 1e-6, leaves: undefined });
});

test("`onProgress` gets the history, in order and before the promise resolves", async () => {
  const events = [];
  const onProgress = (event) => events.push(event);
  const model = await train(rows, { ...trees, iterations: 12, validation: 0.25, onProgress });
  assert.deepEqual(events, model.history);
  assert.deepEqual(
    events.map(({ iteration }) => iteration),
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
  );
  for (const key of ["passes", "seconds", "objective", "validation"]) {
    assert.ok(events.at(-1)[key] > 0, key);
  }
});

test("an error thrown by `onProgress` ends the run with that error", async () => {
  const onProgress = () => assert.fail("from the callback");
  await assert.rejects(train(rows, { ...trees, onProgress }), /from the callback/);
});

test("early stopping on other data keeps the best model", async () => {
  const unseen = customers(300, 2);
  for (const validation of [unseen, await readData(unseen)]) {
    const model = await train(rows, { ...trees, iterations: 1000, validation, earlyStopping: 5 });
    const losses = model.history.map((progress) => progress.validation);
    assert.equal(model.stopReason, "earlyStopping");
    assert.equal(losses.at(-6), Math.min(...losses));
    assert.ok(Math.abs((await model.evaluate(unseen)).logLoss - losses.at(-6)) < 1e-9);
  }
});

test("`timeLimit` and a `stop` that has already fired resolve with a model", async () => {
  const endless = { algorithm: "gbdt", iterations: 1_000_000 };
  const data = matrix(20_000, 5);
  assert.equal((await train(data, { ...endless, timeLimit: 0.05 })).stopReason, "timeLimit");
  const stopped = await train(data, { ...endless, stop: AbortSignal.abort() });
  assert.equal(stopped.stopReason, "stopped");
  assert.equal((await stopped.predict(data)).length, 20_000);
});

test("`init` goes on where a model ended", async () => {
  const first = await train(rows, { ...trees, iterations: 4 });
  const second = await train(rows, { ...trees, iterations: 6, init: first });
  const whole = await train(rows, { ...trees, iterations: 10 });
  assert.deepEqual(await second.predictRaw(rows), await whole.predictRaw(rows));
  assert.equal(second.history.at(-1).iteration, 10);
  const wider = await train([{ ...rows[0], churned: "maybe" }], { ...trees, init: first });
  assert.deepEqual(wider.classes, ["maybe", "no", "yes"]);
});

test("`crossValidate` scores every row once, and sums up the folds", async () => {
  const { pooled, predictions, folds, mean, std } = await crossValidate(rows, {
    ...trees,
    folds: 3,
  });
  assert.ok(predictions instanceof Float64Array && predictions.length === 600);
  const positives = predictions.filter((probability) => probability > 0.5).length;
  assert.equal(pooled.confusion[0][1] + pooled.confusion[1][1], positives);
  assert.equal(folds.length, 3);
  assert.equal(folds[0].rows + folds[1].rows + folds[2].rows, 600);
  assert.ok(Math.abs(mean.auc - (folds[0].auc + folds[1].auc + folds[2].auc) / 3) < 1e-12);
  assert.ok(mean.auc > 0.9 && std.auc > 0 && std.auc < 0.1);
  await refused(crossValidate(rows, { ...trees, folds: 1 }), "invalidOption", /`folds`/);
});
