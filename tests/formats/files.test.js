// Parquet, Arrow, JSON and workbooks, as pandas, Polars, DuckDB, pyarrow and the Excel writers make them.

import assert from "node:assert/strict";
import { createReadStream, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tableFromIPC as flechetteTable } from "@uwdata/flechette";
import { tableFromIPC as apacheTable, tableToIPC } from "apache-arrow";
import { readData, train } from "tabfit";
import { refused } from "../support/refusal.js";
import { DECODED, FILES, file } from "./support/files.js";

const csv = file("customers.csv");
const options = { target: "churned", algorithm: "gbdt", iterations: 5, seed: 1 };
const clean = await readData(csv);
const model = await train(clean, options);
const expected = await model.predictProba(csv);

/** Each tool spells yes and no its own way. */
const lower = (rows) => rows.join("\n").toLowerCase();

async function assertSameTable(source, format) {
  const data = await readData(source);
  assert.equal(data.format, format);
  assert.deepEqual(data.columns, clean.columns);
  assert.deepEqual(data.warnings, clean.warnings);
  assert.equal(lower(await data.preview(1000)), lower(await clean.preview(1000)));
  assert.deepEqual(await model.predictProba(source), expected);
  assert.deepEqual(await (await train(data, options)).predictProba(csv), expected);

  const written = await readData(await model.predictCsv(source));
  const rows = await written.preview(1000);
  const own = clean.columns.length;
  assert.equal(lower(rows.map((row) => row.slice(0, own))), lower(await clean.preview(1000)));
  assert.deepEqual(
    rows.flatMap((row) => row.slice(own + 1)),
    [...expected],
  );
}

for (const name of readdirSync(join(FILES, "same"))) {
  test(`${name} gives the table, model and predictions of the CSV file`, () =>
    assertSameTable(file(`same/${name}`), name.split(".").pop()));
}

test("so do the tables of apache-arrow and flechette", async () => {
  const bytes = file("same/stream.arrow");
  await assertSameTable(apacheTable(bytes), "arrow");
  await assertSameTable(flechetteTable(bytes), "arrow");
  await assertSameTable(flechetteTable(bytes, { useDate: true, useBigInt: true }), "arrow");
  await assertSameTable(tableToIPC(apacheTable(bytes)), "arrow");
});

test("a Blob, a Response and a stream of small pieces are known by their contents", async () => {
  for (const name of [...DECODED, "same/records.json"]) {
    const stream = () =>
      createReadStream(join(FILES, name), { highWaterMark: name.endsWith("xlsx") ? 5 : 1000 });
    for (const source of [new Blob([file(name)]), new Response(file(name)), stream()]) {
      assert.deepEqual(await model.predictProba(source), expected, name);
    }
    const texts = [stream(), file(name)].map(async (one) => (await model.predictCsv(one)).text());
    assert.equal(await texts[0], await texts[1]);
  }
  assert.equal((await readData("PARENT,b\n1,2\n")).format, "csv");
  assert.equal((await readData(Buffer.from("PAR1,PAR2\n1,2\n"))).format, "csv");
});

test("decimals, 64-bit integers, times, structs and lists keep their values", async () => {
  const sameAsCsv = `price,fine,count,code,day,nanos,zoned,clock,place.city,place.height,tags
-0.07,1234.567,9007199254740991,9223372036854775809,2024-01-31,2024-01-31T12:30:05,2024-01-31T12:30:05Z,12:30:05,,,late box
,0.3,-5,9223372036854775810,,1950-01-01T01:00:00,,,Oslo,2.5,
`;
  const twin = await readData(sameAsCsv, { types: { tags: "text", count: "number" } });
  for (const source of [
    file("typed.parquet"),
    file("typed.arrow"),
    apacheTable(file("typed.arrow")),
  ]) {
    const data = await readData(source);
    assert.deepEqual([data.columns, await data.preview()], [twin.columns, await twin.preview()]);
  }
});

test("a column that holds no cells is refused only where it would be learned from", async () => {
  const [source, options] = [file("embedding.parquet"), { target: "y", algorithm: "cg", l2: 0 }];
  await refused(train(source, options), "badValue", /"embedding"/);
  const model = await train(source, { ...options, ignore: ["embedding"] });
  assert.deepEqual([...(await model.predict(source))].map(Math.round), [2, 4, 6]);
});

test("amounts of time are seconds in every format", async () => {
  const names = [
    "ns.parquet",
    "us.parquet",
    "polars.parquet",
    "duckdb.parquet",
    "ms.arrow",
    "pandas.csv",
  ];
  for (const name of names) {
    assert.deepEqual(
      await (await readData(file(`taken/${name}`))).preview(),
      [[90.5], [93_600]],
      name,
    );
  }
});

const RENTS = [
  ["2024-01-31", "Åre", 7, 1900],
  ["2024-02-03", "Köln", 12.5, 12500],
  ["2024-03-14", "Åre", null, 700],
  ["2024-11-15", "La Seu", 100, 1234.5],
];

test("a report's table is found behind its cover, under its title and above its totals", async () => {
  for (const name of ["report.xlsx", "report-1904.xlsx"]) {
    const data = await readData(file(name));
    assert.deepEqual(data.sheets, ["Empty", "Cover", "Rents & rises", "Lists"]);
    assert.deepEqual(
      data.columns.map(({ name }) => name),
      ["day", "town", "rise", "rent"],
    );
    assert.deepEqual(await data.preview(), RENTS);
    assert.deepEqual([...new Set(data.warnings.map(({ code }) => code))], ["skippedRows"]);
    assert.match(data.warnings[0].message, /\b4\b/);
    assert.deepEqual(await (await readData(file(name), data.read)).preview(), RENTS);
  }
});

test("a workbook's per cents are those of its CSV file", async () => {
  const saved = "rise,rent\n7.0%,1900\n12.5%,12500\n,700\n100.0%,1234.5\n";
  const rents = await train(saved, { target: "rent", algorithm: "cg" });
  const read = { skipFooter: 2 };
  const onWarning = ({ code }) => assert.equal(code, "skippedRows");
  assert.deepEqual(
    await rents.predict(file("report.xlsx"), { read, onWarning }),
    await rents.predict(saved),
  );
});

test("`sheet` takes a name or a position", async () => {
  const workbook = file("report.xlsx");
  for (const sheet of ["Lists", 3]) {
    const data = await readData(workbook, { sheet });
    assert.deepEqual([data.read.sheet, data.rows], ["Lists", 2]);
  }
  await refused(readData(workbook, { sheet: "Rents" }), "invalidOption", /"Rents & rises"/);
  await refused(readData(workbook, { sheet: 4 }), "invalidOption", /position from 0/);
  await refused(readData(workbook, { sheet: "Empty" }), "emptyData");
  await refused(readData(csv, { sheet: 0 }), "unusedOption", /workbook/);
});

test("a workbook's times of day and amounts of time are those of its CSV file", async () => {
  const data = await readData(file("clocks.xlsx"));
  assert.deepEqual(await data.preview(), [
    ["00:00:00", 25 * 3600 + 20 * 60, 25 * 60 + 20],
    ["14:30:05", 2 * 60 + 11, 7 * 60],
  ]);
});

test("merged cells, padded codes, further tables and formulas without results", async () => {
  const sales = await readData(file("merged.xlsx"));
  assert.match(sales.columns.map(({ name }) => name).join(), /^region,.*spring,.*autumn,zip$/);
  assert.deepEqual(await sales.preview(), [
    ["North", 1, 2, "0150"],
    ["North", 3, 4, "5003"],
    ["South", 5, 1.234, "9008"],
  ]);
  assert.match(sales.warnings[0].message, /also tables in "Formulas"/);
  const formulas = await readData(file("merged.xlsx"), { sheet: "Formulas" });
  assert.equal(formulas.rows, 2);
  assert.match(formulas.warnings[0].message, /without a stored result.*B4/);
});

test("a file that is cut short, changed, encrypted or swelling is refused by its cause", async () => {
  for (const name of [...DECODED, "same/stream.arrow", "same/records.json", "same/lines.json"]) {
    await refused(readData(file(name).subarray(0, 5000)), "invalidSource", /cut short/);
  }
  const changed = file("same/xlsxwriter.xlsx");
  changed[5000] ^= 1;
  await refused(readData(changed), "invalidSource", /workbook.*damaged/);
  for (const name of ["encrypted.parquet", "encrypted-columns.parquet"]) {
    await refused(readData(file(name)), "invalidSource", /encrypted/);
  }
  for (const name of readdirSync(FILES).filter((name) => name.startsWith("swelling"))) {
    await refused(readData(file(name)), "limit", /500/);
  }
  await refused(readData(file("table.zip")), "binaryFile", /ZIP archive/);
});

test("reading reports its progress, and can be aborted", async () => {
  const bytes = file("same/pandas-groups.parquet");
  const events = [];
  await readData(bytes, { onProgress: (event) => events.push(event) });
  assert.deepEqual(events.at(-1), { bytes: bytes.length, total: bytes.length, rows: 400 });
  assert.ok(events.some(({ rows }) => rows === 37));
  const abort = new AbortController();
  const reading = readData(bytes, { signal: abort.signal, onProgress: () => abort.abort("seen") });
  assert.equal(await reading.catch((reason) => reason), "seen");
});
