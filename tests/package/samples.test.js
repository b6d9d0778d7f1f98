// What any release saved must open whole, and score as it did then.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { loadModel, train } from "tabfit";
import { customers } from "../support/data.js";
import { headerOf } from "../support/model-file.js";

const samples = new URL("../samples/", import.meta.url);
const read = (name) => readFileSync(new URL(name, samples));
const names = readdirSync(samples, { recursive: true }).filter((name) => name.endsWith(".tabfit"));

test("the current format version has samples", async () => {
  const model = await train(customers(20), { target: "churned", algorithm: "cd" });
  const versions = names.map((name) => headerOf(read(name)).version);
  assert.ok(versions.includes(headerOf(await model.save()).version));
});

for (const name of names) {
  test(`${name} opens whole`, async () => {
    const expected = JSON.parse(read(name.replace(/tabfit$/, "expected")));
    const model = await loadModel(read(name));
    assert.deepEqual([...(await model.predictRaw(expected.data))], expected.scores);
    assert.deepEqual([...(await model.predict(expected.data))], expected.predictions);
    assert.deepEqual(model.options, expected.options);
    assert.deepEqual(model.warnings, expected.warnings);
    assert.deepEqual(
      model.history.map((progress) => progress.objective),
      expected.objectives,
    );
    assert.deepEqual(await model.importance(), expected.importance);
    assert.equal(model.heldOut?.loss, expected.heldOutLoss);
    assert.deepEqual(model.report, expected.report);
    assert.deepEqual(
      model.path?.map((step) => step.penalty),
      expected.penalties,
    );
    if (expected.threshold) assert.equal(model.threshold, expected.threshold);
    if (expected.upper) {
      assert.deepEqual([...(await model.predictInterval(expected.data)).upper], expected.upper);
    }
  });
}
