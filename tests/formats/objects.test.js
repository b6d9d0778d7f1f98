// Objects of columns, nested rows, and JSON as programs write it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readData, train } from "tabfit";
import { loadPredictor } from "tabfit/predict";
import { customers } from "../support/data.js";
import { refused } from "../support/refusal.js";

const rows = customers(9000);
const options = { target: "churned", algorithm: "gbdt", iterations: 5, seed: 1 };

async function tableOf(source) {
  const data = await readData(source);
  return [data.columns.map(({ name }) => name), ...(await data.preview(1e4))];
}

test("an object of columns is the table of its rows", async () => {
  const columns = Object.fromEntries(
    Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])]),
  );
  const typed = {
    ...columns,
    age: BigInt64Array.from(columns.age, BigInt),
    spend: Float64Array.from(columns.spend, (spend) => spend ?? Number.NaN),
  };
  for (const source of [columns, typed, JSON.stringify(columns)]) {
    assert.deepEqual(await tableOf(source), await tableOf(rows));
  }
  assert.deepEqual(await tableOf({ dense: [1], y: [2] }), [
    ["dense", "y"],
    [1, 2],
  ]);
  await refused(
    readData({ a: [1, 2], b: [1] }),
    "invalidSource",
    /"b" has 1 values, but "a" has 2/,
  );
});

test("nested rows give dotted names, and the same predictions everywhere", async () => {
  const nest = ({ age, city, ...rest }) => ({ who: { age, geo: city ? { city } : null }, ...rest });
  const flat = rows.map((row, at) => ({ ...row, city: at < 5000 ? null : row.city }));
  const nested = flat.map(nest);
  const [names, ...cells] = await tableOf(nested);
  assert.deepEqual(names.toSorted(), ["churned", "spend", "who.age", "who.geo.city"]);
  assert.equal(cells[8999][names.indexOf("who.geo.city")], rows[8999].city);

  const model = await train(nested, options);
  const predictor = await loadPredictor(await model.save());
  for (const at of [0, 8999]) {
    const { age, city, spend } = flat[at];
    const expected = await model.predictProba([{ "who.age": age, "who.geo.city": city, spend }]);
    assert.deepEqual(await model.predictProba([nested[at]]), expected);
    assert.deepEqual(predictor.predictProba([nested[at]]), expected);
  }
});

test("an array of words is a text column", async () => {
  const tagged = rows
    .slice(0, 200)
    .map(({ churned }) => ({ tags: [churned === "yes" ? "late" : "kind", "box"], churned }));
  assert.equal((await readData(tagged)).columns[0].type, "text");
  const model = await train(tagged, { target: "churned", algorithm: "cg" });
  const fresh = [{ tags: ["late"] }, { tags: ["kind"] }];
  assert.deepEqual(await model.predict(fresh), ["yes", "no"]);
  assert.deepEqual((await loadPredictor(await model.save())).predict(fresh), ["yes", "no"]);
});

test("what is no cell is refused by its column, unless the model does not need it", async () => {
  const circle = { age: 1 };
  Object.assign(circle, { left: circle, right: circle });
  const model = await train(rows, options);
  for (const odd of [
    circle,
    [1, 2],
    new Map(),
    new (class Money {
      cents = 5;
    })(),
    () => {},
  ]) {
    await refused(train([{ a: 1, odd }], { target: "a" }), "badValue", /"odd"/);
    assert.deepEqual(await model.predict([{ ...rows[0], odd }]), await model.predict([rows[0]]));
  }
  await refused(readData([{ "a.b": 1, a: { b: 2 } }]), "invalidSource", /Two columns.*"a.b"/);
});

test("JSON in each of its shapes", async () => {
  const pair = '{"a":1,"b":"x]\\"{"},\n{"a":2.5,"b":"y"}';
  for (const text of [
    `\ufeff \r\n[${pair}]`,
    pair.replace(",\n", "\r\n\r\n"),
    `{"count":2,"result":{"items":[${pair}]}}`,
    '[["a","b"],[1,"x]\\"{"],[2.5,"y"]]',
  ]) {
    const byteByByte = (async function* () {
      for (const byte of Buffer.from(text)) yield Uint8Array.of(byte);
    })();
    for (const source of [
      text,
      byteByByte,
      Buffer.from(`\ufeff${text.replace("\ufeff", "")}`, "utf16le"),
    ]) {
      assert.deepEqual(
        await tableOf(source),
        [
          ["a", "b"],
          [1, 'x]"{'],
          [2.5, "y"],
        ],
        text,
      );
    }
  }
  assert.deepEqual(await tableOf('{"a":1,"b":{"c":2}}'), [
    ["a", "b.c"],
    [1, 2],
  ]);
  assert.deepEqual(await tableOf("[a],[b]\n1,2\n"), [
    ["[a]", "[b]"],
    [1, 2],
  ]);
});

test("JSON keeps the digits of a long code, and takes Python's NaN", async () => {
  const text =
    '{"id":12345678901234567891,"x":NaN,"s":":NaN"}\n{"id":12345678901234567892,"x":0.12345678901234568,"s":"b"}';
  assert.deepEqual((await tableOf(text)).slice(1), [
    ["12345678901234567891", null, ":NaN"],
    ["12345678901234567892", 0.12345678901234568, "b"],
  ]);
});

test("bad JSON is refused with its line", async () => {
  for (const text of [
    '{"a":1}\n{"a":2}\n{"a":}\n',
    '[{"a":1},\n{"a":2},\n7]',
    '[{"a":1},\n\n{"a":',
  ]) {
    assert.equal((await refused(readData(text), "invalidSource", /JSON/)).line, 3);
  }
  await refused(readData('{"a":[{"x":1}],"b":[{"x":2}]}'), "invalidSource", /"a" and "b"/);
  await refused(readData("[]"), "emptyData");
});

test("the row numbers in pandas's JSON table are no column", async () => {
  const json = JSON.stringify({ schema: { primaryKey: ["index"] }, data: [{ index: 0, a: 7 }] });
  assert.deepEqual(await (await readData(json)).preview(), [[7]]);
});
