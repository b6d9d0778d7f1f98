// Small inputs on which other trainers go silently wrong.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel, readData, train } from "tabfit";
import { refused } from "../support/refusal.js";

const lines = (header, count, line) =>
  [header, ...Array.from({ length: count }, (_, row) => line(row)), ""].join("\n");
const trees = (data, options) => train(data, { target: "y", algorithm: "gbdt", ...options });
const reloaded = async (model) => loadModel(await model.save());
const warning = ({ warnings }, code) => warnings.find((found) => found.code === code)?.message;

function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const isNear = expected.every((value, at) => Math.abs(actual[at] - value) <= tolerance);
  assert.ok(isNear, `${actual} is not ${expected}`);
}

test("blank labels are left out, not read as zero", async () => {
  const model = await trees(lines("x,y", 6, (row) => `${row},${row % 2 ? "" : 40}`));
  assertNear(await model.predict([{ x: 1 }]), [40], 1e-9);
  assert.match(warning(model, "blankLabels"), /^3 rows/);
});

test("trees split a tiny table, and warn where they cannot", async () => {
  const tiny = lines("x,y", 6, (row) => `${row},${3 * row}`);
  assertNear(await (await trees(tiny)).predict(tiny), [0, 3, 6, 9, 12, 15], 0.1);
  assert.ok(warning(await trees(tiny, { minLeafRows: 4 }), "noSplits"));
});

test("GOSS says when its warm-up takes the whole run", async () => {
  const file = lines("x,y", 100, (row) => `${row},${row % 7}`);
  const model = await trees(file, { algorithm: "goss", learningRate: 0.02, iterations: 40 });
  assert.match(warning(model, "gossWarmup"), /warm-up/);
});

test("VW labels 0 and -1 train alike, and come back as written", async () => {
  const withLower = (lower) => train(`1 |a up\n${lower} |a down\n`.repeat(5), { algorithm: "cg" });
  const [zero, minus] = [await withLower(0), await withLower(-1)];
  assert.deepEqual(await zero.predictProba("|a down"), await minus.predictProba("|a down"));
  assert.deepEqual([await zero.predict("|a down"), await minus.predict("|a down")], [[0], [-1]]);
});

test("columns go by name, and categories by what training saw", async () => {
  const row = (n) =>
    `${n % 2},0,${n % 4 < 2 ? "ash" : "oak"},${(n % 2) * 10 + (n % 4 < 2 ? 0 : 5)}`;
  const model = await trees(lines("a,b,wood,y", 40, row));
  assertNear(await model.predict("wood,b,a\noak,0,1\n"), [15], 0.01);
  const warnings = [];
  const onWarning = (found) => warnings.push(found);
  const [unseen, blank] = await model.predict("a,b,wood\n1,0,elm\n1,0,\n", { onWarning });
  assert.equal(unseen, blank);
  assert.match(warning({ warnings }, "unseenCategories"), /1 row.*"elm"/);
});

test("new data is read by the model's codes, decimal mark and date order", async () => {
  const file = "zip;size;day;y\n007;1,5;13/01/2024;1\n12;2.000;02/03/2024;5\n1.50;3;04/05/2024;9\n";
  const like = await trees(file);
  const data = await readData("zip\tsize\tday\n12\t1.250\t03/04/2024\n", { like });
  assert.deepEqual([await data.preview(), data.warnings], [[["12", 1250, "2024-04-03"]], []]);
});

test("any column name survives saving, loading and prediction", async () => {
  const names = ["__proto__", "constructor", 'a "b", [c]:d', "größe"];
  const rows = [0, 1, 2, 3].map((y) =>
    Object.fromEntries([...names.map((name, at) => [name, Number(at === y)]), ["y", y]]),
  );
  const header = names.map((name) => `"${name.replaceAll('"', '""')}"`);
  const file = lines(`${header},y`, 4, (row) => Object.values(rows[row]));
  const model = await reloaded(await trees(file, { algorithm: "cg", l2: 1e-9 }));
  assert.deepEqual((await model.importance()).map(({ column }) => column).sort(), names.toSorted());
  assertNear(await model.predict(rows), [0, 1, 2, 3], 1e-3);
});

test("a row counter that gives the labels away is named", async () => {
  const file = lines("order_no,x,y", 60, (row) => `${700 + row},${row % 7},${Number(row > 29)}`);
  assert.match(warning(await trees(file), "identifier"), /order_no/);
});

test("columns of very different sizes keep their coefficients", async () => {
  const file = lines("ms,dose,y", 30, (n) => `${1.6e12 + n * 1e8},${n % 4},${n + 7 * (n % 4)}`);
  for (const algorithm of ["cd", "cg", "svrg", "momentum"]) {
    const { weights } = await (await trees(file, { algorithm, l2: 0 })).coefficients();
    assertNear([weights[0].values[0] * 1e8, weights[1].values[0]], [1, 7], 1e-3);
  }
});

test("seconds since 1970 are not merged by single precision", async () => {
  const file = lines("at,y", 50, (row) => `${1_600_000_000 + row},${Number(row > 24)}`);
  assert.equal((await (await reloaded(await trees(file))).evaluate(file)).accuracy, 1);
});

test("a LibSVM index means the same with or without an index 0 in the file", async () => {
  const model = await train("2 0:1 3:4\n5 1:2 3:1\n9 1:7\n", { algorithm: "cg" });
  const [alone] = await model.predict("5 1:2 3:1\n");
  assert.equal(alone, (await model.predict("2 0:1\n5 1:2 3:1\n"))[1]);
});

test("a VW weight that touches the bar is a tag, with a warning", async () => {
  const data = await readData("1 4 |a x\n1 4|a x\n");
  assert.deepEqual(
    (await data.preview()).map(([, weight]) => weight),
    [4, 1],
  );
  assert.match(warning(data, "numericTag"), /line 2/);
});

test("crossed VW features land where Vowpal Wabbit 9.11 puts them", async () => {
  const line = "|user ada age:2 |item tea:3";
  const plain = { 291: 1, 331: 3, 3087: 2 };
  for (const [cross, crossed] of [
    ["ui", { 2774: 6, 2898: 3 }],
    ["iu", { 1310: 6, 2098: 3 }],
    ["uu", { 1558: 2, 1938: 4, 2874: 1 }],
    ["uii", { 1165: 9, 2465: 18 }],
  ]) {
    // Ridge on one row gives weights x / (|x|² + l2), and a number as a name is its own index.
    const ridge = { algorithm: "cg", loss: "squared", l2: 1, intercept: false };
    const model = await train(`1 ${line}\n`, { ...ridge, bits: 12, interactions: [cross] });
    const features = Object.entries({ ...plain, ...crossed });
    const divisor = features.reduce((sum, [, value]) => sum + value ** 2, 1);
    const weights = await model.predict(features.map(([index]) => `| ${index}\n`).join(""));
    assertNear(
      weights,
      features.map(([, value]) => value / divisor),
      1e-6,
    );
  }
});

test("words that look like markers, and codes that look like numbers, stay as they are", async () => {
  const data = await readData("area,plan,code\nNA,None,042\nAPAC,Plus,42\n");
  assert.deepEqual(await data.preview(), [
    ["NA", "None", "042"],
    ["APAC", "Plus", "42"],
  ]);
});

test("a quote that would swallow rows is refused where it opens", async () => {
  const error = await refused(readData('a,y\nx,0\n"elm,1\nash,0\n"red" oak,1\n'), "badQuote");
  assert.equal(error.line, 3);
});
