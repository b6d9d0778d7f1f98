// Penalty paths beside scikit-learn's, and tables of coefficients beside statsmodels'.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { loadModel, train } from "tabfit";
import { pythonFor } from "../../scripts/python.mjs";
import { uniform } from "../support/data.js";
import { refused } from "../support/refusal.js";

const python = await pythonFor("tests");
const script = fileURLToPath(new URL("support/linear.py", import.meta.url));

/** Calls a function of linear.py on the rows, once for each case. */
function ask(tool, rows, cases) {
  const input = JSON.stringify({ tool, rows, cases });
  const env = { ...process.env, OMP_NUM_THREADS: "1" };
  return JSON.parse(execFileSync(python, [script], { input, env, encoding: "utf8" }));
}

/** Correlated numbers of which few matter, blanks, a category, and a label of each kind. */
function policies(count, noisy) {
  const random = uniform(5);
  return Array.from({ length: count }, () => {
    const shared = random();
    const noise = Array.from({ length: noisy }, (_, at) => [`x${at}`, shared + random()]);
    const [age, power, years] = [2000 + 40 * random(), shared + random(), 0.5 + random()];
    const city = ["Oslo", "Oslo", "Oslo", "Bergen", "Bodø", null][Math.floor(6 * random())];
    const score = (age - 2020) / 20 - power + (city === "Bergen" ? 1.5 : 0.5);
    const amount = -Math.exp(score) * Math.log(random());
    return {
      ...Object.fromEntries(noise),
      age,
      power: random() < 0.1 ? null : power,
      city,
      years,
      size: 1 + Math.floor(3 * random()),
      price: 100 + score + 2 * random(),
      claimed: Number(random() < 1 / (1 + Math.exp(-2 * score))),
      claims: Math.floor(2 * amount * years),
      amount,
    };
  });
}

test("summary equals statsmodels'", async () => {
  const rows = policies(300, 1);
  const [numbers, categories] = [["x0", "age", "power"], ["city"]];
  const cases = [
    { target: "price", loss: "squared" },
    { target: "price", loss: "squared", weight: "size", offset: "years" },
    { target: "claimed", loss: "logistic" },
    { target: "claimed", loss: "logistic", weight: "size", offset: "years" },
    { target: "claims", loss: "poisson", weight: "size", exposure: "years" },
    { target: "amount", loss: "gamma" },
    { target: "amount", loss: "gamma", weight: "size", offset: "years" },
    { target: "claims", loss: "tweedie", exposure: "years" },
  ].map((options, at) => {
    const references = [at % 2 ? "city=Bodø" : "city=Oslo"];
    return { numbers, categories, references, options };
  });
  const expected = ask("summary", rows, cases);
  for (const [at, { options }] of cases.entries()) {
    const features = [...numbers, ...categories];
    const model = await train(rows, { ...options, features, algorithm: "cd", l2: 0 });
    const table = await (await loadModel(await model.save())).summary(rows, {
      reference: at % 2 ? { city: "Bodø" } : undefined,
      onWarning: ({ message }) => assert.fail(message),
    });
    assert.equal(table[0].feature, "intercept");
    assert.deepEqual(table.map(({ feature }) => feature).sort(), Object.keys(expected[at]).sort());
    for (const { feature, ...line } of table) {
      for (const [name, value] of Object.entries(expected[at][feature])) {
        const place = `${name} of ${feature} in case ${at}: ${line[name]}, not ${value}`;
        assert.ok(Math.abs(line[name] - value) <= 1e-5 * Math.abs(value), place);
      }
    }
  }
  const penalised = await train(rows, { target: "price", algorithm: "cd" });
  await refused(penalised.summary(rows), "unsupported", /`l2: 0`/);
  await refused(penalised.summary(rows, { reference: "Oslo" }), "invalidOption", /a level/);
});

test('"cv" does as well on later rows as scikit-learn\'s searches', async () => {
  const [rows, count] = [policies(2500, 30), 400];
  const numbers = [...Object.keys(rows[0]).filter((name) => name[0] === "x"), "age", "power"];
  const cases = [
    ["lasso", { target: "price", l1: "cv", algorithm: "cd" }],
    ["ridge", { target: "price", l2: "cv" }],
    ["logistic l1", { target: "claimed", l1: "cv" }],
    ["logistic l2", { target: "claimed", l2: "cv", algorithm: "cg" }],
  ];
  const expected = ask(
    "searched",
    rows,
    cases.map(([model, { target }]) => ({ count, numbers, categories: ["city"], target, model })),
  );
  for (const [at, [name, options]] of cases.entries()) {
    const features = [...numbers, "city"];
    const model = await train(rows.slice(0, count), { ...options, features, seed: 1 });
    const { loss } = await model.evaluate(rows.slice(count));
    assert.ok(loss <= 1.02 * expected[at], `${name}: ${loss} beside ${expected[at]}`);

    const { weights } = await model.coefficients();
    assert.deepEqual(
      model.path.find(({ penalty }) => penalty === model.penalty).weights,
      Float64Array.from(weights.flatMap(({ values }) => values)),
    );
    assert.deepEqual((await loadModel(await model.save())).path, model.path);
  }
});
