// Every kind of source, and the Dataset that it becomes.

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { readData, train } from "tabfit";
import { customers, matrix, toCsv } from "../support/data.js";
import { refused } from "../support/refusal.js";

const rows = customers(300);
const csv = toCsv(rows);
const bytes = new TextEncoder().encode(csv);
const options = { target: "churned", algorithm: "gbdt", iterations: 5, seed: 1 };

test("every kind of source gives the same table", async () => {
  const sources = {
    string: csv,
    bytes,
    view: new Uint8Array([0, ...bytes, 0]).subarray(1, -1),
    buffer: bytes.buffer,
    blob: new Blob([csv]),
    file: new File([csv], "customers.csv"),
    gzip: gzipSync(csv),
    response: new Response(csv),
    stream: new Blob([csv]).stream(),
    nodeStream: Readable.from([bytes.subarray(0, 101), bytes.subarray(101)]),
    rows,
    proxies: rows.map((row) => new Proxy(row, {})),
  };
  for (const [name, source] of Object.entries(sources)) {
    const data = await readData(source);
    assert.deepEqual(await data.preview(1000), rows.map(Object.values), name);
    assert.deepEqual(data.columns, [
      { name: "age", type: "number", missing: 0 },
      { name: "city", type: "category", missing: 0 },
      { name: "spend", type: "number", missing: rows.filter((row) => row.spend === null).length },
      { name: "churned", type: "category", missing: 0 },
    ]);
    assert.deepEqual([data.rows, data.warnings], [300, []]);
  }
  assert.deepEqual(bytes, new TextEncoder().encode(csv));
});

test("dense, sparse and LibSVM forms of a matrix give its least-squares line", async () => {
  const { dense, cols, labels } = matrix(200, 2, 0);
  const csr = {
    indptr: Uint32Array.from({ length: 201 }, (_, row) => 2 * row),
    indices: Uint32Array.from(dense, (_, at) => at % 2),
    values: dense,
  };
  const line = (label, row) => `${label} 1:${dense[2 * row]} 2:${dense[2 * row + 1]}\n`;
  const sources = [
    { dense, cols, labels },
    { dense: Float64Array.from(dense), cols, labels: [...labels] },
    { csr, cols, labels },
    Array.from(labels, line).join(""),
  ];
  for (const source of sources) {
    const model = await train(source, { algorithm: "cg", l2: 0, tolerance: 1e-12 });
    const { intercept, weights } = await model.coefficients();
    const found = [...intercept, ...weights.flatMap(({ values }) => values)];
    assert.deepEqual(
      found.map((value) => value.toFixed(4)),
      ["1.0000", "2.0000", "-3.0000"],
    );
  }
  assert.deepEqual({ dense, cols, labels }, matrix(200, 2, 0));
});

test("a matrix's weights and offsets reach the model", async () => {
  const zeros = { dense: new Float32Array(3), cols: 1 };
  const data = { ...zeros, labels: [11, 22, 34], weights: [1, 1, 2], offsets: [10, 20, 30] };
  const model = await train(data, { algorithm: "gbdt", loss: "squared" });
  const predictions = await model.predict({ ...zeros, offsets: [0, 1, 2] });
  assert.deepEqual([...predictions], [2.75, 3.75, 4.75]);
});

test("what is not data is refused with the way to pass it", async () => {
  for (const path of ["data.csv", "./data/train", "C:\\My Data\\a.csv", "https://a.invalid/b?c"]) {
    await refused(readData(path), "invalidSource", /path or URL.*fetch/);
  }
  await refused(readData(new Response("", { status: 404 })), "invalidSource", /404/);
  await refused(readData({ age: 41 }), "invalidSource", /array/);
  await refused(readData(Promise.resolve(csv)), "invalidSource", /Await/);
  await refused(readData(undefined), "invalidSource");
  await refused(readData([[1, 2]]), "invalidSource", /must be an object/);
  await refused(readData([{ a: 1 }, null]), "invalidSource", /index 1/);
  await refused(train([{ a: [1, 2], y: 1 }], { target: "y" }), "badValue", /"a"/);
  await refused(readData([]), "emptyData");
  await refused(readData(""), "emptyData");
  await refused(readData({ dense: [1, 2], cols: 2 }), "invalidSource", /Float32Array/);
  await refused(readData({ dense: new Float32Array(5), cols: 2 }), "invalidSource", /whole rows/);
  await refused(readData({ ...matrix(4, 2), labels: [1] }), "invalidSource", /labels/);
  const broken = new ReadableStream({ pull: (stream) => stream.error(new Error("disk gone")) });
  await refused(readData(broken), "invalidSource", /disk gone/);
});

test("a ragged row is refused with its line", async () => {
  const error = await refused(readData("a,b\n1,2\n3,4,5\n6,7\n"), "raggedRow");
  assert.equal(error.line, 3);
});

test("reading reports its progress up to the whole file", async () => {
  const events = [];
  await readData(bytes, { onProgress: (event) => events.push(event) });
  assert.deepEqual(events.at(-1), { bytes: bytes.length, total: bytes.length, rows: 300 });
});

test("`read` applies wherever a source is taken", async () => {
  const read = { skipRows: 2 };
  const titled = `1,2,3,4\n5,6,7,8\n${csv}`;
  const model = await train(titled, { ...options, read, validation: titled });
  assert.deepEqual(await model.predict(titled, { read }), await model.predict(rows));
  assert.equal((await model.evaluate(titled, { read })).rows, 300);
  await refused(train(csv, { ...options, skipRows: 2 }), "unknownOption", /read: \{ skipRows \}/);
});

test("a Dataset that has lost a code's zeros asks for `like`", async () => {
  const codes = `code,y\n${"007,1\n010,5\nA1,9\n".repeat(30)}`;
  const model = await train(codes, { target: "y", algorithm: "cd" });
  const file = "code\n007\n010\n";
  const asNumbers = await readData(file, { types: { code: "number" } });
  await refused(model.predict(asNumbers), "columnType", /like/);
  const predictions = await model.predict(await readData(file, { like: model }));
  assert.deepEqual([...predictions].map(Math.round), [1, 5]);
});

test("a call that has begun outlives `dispose`, and a later one is refused", async () => {
  const data = await readData(csv);
  const run = train(data, options);
  data.dispose();
  data.dispose();
  assert.equal((await run).history.length, 5);
  await refused(train(data, options), "disposed");
  await refused(data.preview(), "disposed");
});
