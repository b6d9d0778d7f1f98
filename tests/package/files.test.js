// Files as programs really export them, and those that must be refused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { readData, train } from "tabfit";
import { refused } from "../support/refusal.js";

const CLEAN = `day,town,area,rent
2024-01-31,Åre,30.5,1900
2024-02-03,Köln,41,12500
2024-03-14,Åre,,700
2024-11-15,La Seu,-2.25,1234.5
`;
const TABLE = [
  ["2024-01-31", "Åre", 30.5, 1900],
  ["2024-02-03", "Köln", 41, 12500],
  ["2024-03-14", "Åre", null, 700],
  ["2024-11-15", "La Seu", -2.25, 1234.5],
];

const utf16 = (text) => Buffer.from(text, "utf16le");
const codesOf = ({ warnings }) => [...new Set(warnings.map(({ code }) => code))];

async function* byteByByte(file) {
  for (const byte of Buffer.from(file)) yield Uint8Array.of(byte);
}

/** Each export of the clean table, whether it has lines beside the table, and its rows of totals. */
const EXPORTS = {
  "a German spreadsheet": [
    `\ufeffMieten 2024;;;\r\n;;;\r\nday;town;area;rent\r\n31.01.2024;Åre;30,5;1.900,00 €\r
03.02.2024;Köln;41;12.500,00 €\r\n14.03.2024;Åre;#N/A;700,00 €\r
15.11.2024;La Seu;−2,25;1.234,50 €\r\nSumme;;69,25;16.334,50 €\r\n;;;\r\nQuelle: die Stadt;;;\r\n`,
    true,
    1,
  ],
  "an American spreadsheet, as Unicode text": [
    utf16(`\ufeffday\ttown\tarea\trent\r\n1/31/24\tÅre\t30.5\t" $1,900.00 "\r
2/3/24\tKöln\t41\t" $12,500.00 "\r\n3/14/24\tÅre\t - \t $700.00 \r
11/15/24\tLa Seu\t(2.25)\t" $1,234.50 "\r\n`),
  ],
  "a database shell": [
    `    day     |  town  | area  |  rent
------------+--------+-------+--------
 2024-01-31 | Åre    |  30.5 |   1900
 2024-02-03 | Köln   |    41 |  12500
 2024-03-14 | Åre    |       |    700
 2024-11-15 | La Seu | -2.25 | 1234.5
(4 rows)
`,
    true,
  ],
  "a database dump in two parts": [
    `"day","town","area","rent"\n"31-JAN-24","Åre",30.5,1900\n"03-FEB-24","Köln",41,1.25E4
"day","town","area","rent"\n"14-MAR-24","Åre",\\N,700\n"15-NOV-24","La Seu",-2.25,1234.5`,
    true,
  ],
  "a phone": [
    `com.example.rents,7,4\nday,town,area,rent\n"Jan 31, 2024",Åre,30.5 m²,1\u202f900,
"Feb 3, 2024",Köln,41 m²,12\u202f500,\n"Mar 14, 2024",Åre,--,700,
"Nov 15, 2024",La Seu,\u200e-2.25 m²,1\u202f234.5,\n`,
    true,
  ],
  "an old Mac": [`sep=|\r${CLEAN.replaceAll(",", "|").replaceAll("\n", "\r")}`],
  "big-endian UTF-16 in gzip": [gzipSync(utf16(`\ufeff${CLEAN}`).swap16())],
};

for (const [name, [file, hasOtherLines, totals = 0]] of Object.entries(EXPORTS)) {
  test(`the export of ${name} gives the clean table, model and predictions`, async () => {
    for (const source of [file, byteByByte(file)]) {
      const data = await readData(source);
      assert.deepEqual(await data.preview(), TABLE);
      assert.equal(codesOf(data).includes("skippedRows"), Boolean(hasOtherLines));
    }
    const options = { target: "rent", algorithm: "cg" };
    const [clean, own] = [await train(CLEAN, options), await train(file, options)];
    assert.deepEqual(await own.predict(CLEAN), await clean.predict(CLEAN));
    const predictions = await own.predict(file);
    assert.equal(predictions.length, TABLE.length + totals);
    assert.deepEqual(predictions.slice(0, TABLE.length), await clean.predict(CLEAN));
  });
}

test("every row gets a prediction in its place, and guarded cells are counted", async () => {
  const model = await train("firm,n,y\nEni,10,1\nBP,30,3\nEni,20,2\n", {
    target: "y",
    algorithm: "cd",
  });
  const rows = [
    ["=Eni", 10],
    ["", ""],
    ["-", 30],
    ["Total", 40],
  ];
  const file = `Firms, 2024\n\nfirm,n\n${rows.join("\n")}\n,\n`;
  const alone = await Promise.all(
    rows.map(async ([firm, n]) => (await model.predict([{ firm, n }]))[0]),
  );
  assert.deepEqual([...(await model.predict(file))], alone);

  const warnings = [];
  const written = await model.predictCsv(file, { onWarning: (warning) => warnings.push(warning) });
  const lines = rows.map((row, at) => `${row},${alone[at]}\n`).join("");
  assert.equal(await written.text(), `firm,n,prediction\n'${lines}`);
  assert.match(warnings.find(({ code }) => code === "guardedCells").message, /^1 cell /);
});

test("Vowpal Wabbit lines may have words, tags with commas and namespaces to ignore", async () => {
  const text = "cat 'a,1|says mew |answer cat\ndog b|says woof |answer dog\n".repeat(10);
  const model = await train(text, { algorithm: "cg", ignore: ["answer"] });
  const written = await model.predictCsv("'x,9|says woof |answer cat\n|says mew |answer dog\n");
  assert.match(await written.text(), /^tag,prediction,.*\n"x,9",dog,.*\n,cat,.*\n$/);
});

test("bytes that are not UTF-8 name `encoding`, which settles them", async () => {
  const western = Buffer.from("town,rent\nK\xf6ln,\x80900\n", "latin1");
  const error = await refused(readData(western), "encoding", /`encoding`/);
  assert.deepEqual([error.line, error.option], [2, "encoding"]);
  const data = await readData(byteByByte(western), { encoding: "windows-1252" });
  assert.deepEqual(await data.preview(), [["Köln", 900]]);

  await refused(readData(utf16(CLEAN)), "encoding", /utf-16le/);
  const unmarked = await readData(utf16(CLEAN), { encoding: "utf-16le" });
  assert.deepEqual(await unmarked.preview(), TABLE);
  await refused(readData(utf16(`\ufeff${CLEAN}`).subarray(0, -1)), "encoding", /utf-16le/);
  await refused(readData(western, { encoding: "western" }), "invalidOption", /windows-1252/);
});

test("a workbook that is cut short, in gzip or too old is refused by name", async () => {
  const workbook = Buffer.from("PK\x03\x04\x14\0\0\0xl/workbook.xml");
  await refused(readData(workbook), "invalidSource", /Excel workbook is cut short/);
  await refused(readData(gzipSync(workbook)), "binaryFile", /Excel workbook.*gzip/);
  const compound = Buffer.from("d0cf11e0a1b11ae1", "hex");
  await refused(readData(compound), "binaryFile", /\.xls.*encrypted.*password/);
});

test("gzip that is cut short or changed gives no partial table", async () => {
  const packed = gzipSync(CLEAN);
  await refused(readData(packed.subarray(0, -4)), "invalidSource", /gzip/);
  packed[packed.length - 6] ^= 1;
  await refused(readData(packed), "invalidSource", /gzip/);
});

test("joined gzip files are read as one, and other bytes after them are refused", async () => {
  const joined = Buffer.concat([CLEAN.slice(0, 50), CLEAN.slice(50), ""].map((s) => gzipSync(s)));
  for (const source of [joined, byteByByte(joined)]) {
    assert.deepEqual(await (await readData(source)).preview(), TABLE);
  }
  await refused(readData(Buffer.concat([joined, Buffer.from(CLEAN)])), "invalidSource", /gzip/);
});

test("gzip that swells past its limit is refused", async () => {
  const swelling = gzipSync(Buffer.alloc(80 << 20, `${"x".repeat(99_999)}\n`));
  await refused(readData(swelling), "limit", /gzip/);
});

test("a line without end is refused, and the source is let go", async () => {
  const megabyte = Buffer.alloc(1 << 20, "x");
  let sent = 0;
  async function* endless() {
    for (; ; sent++) yield megabyte;
  }
  await refused(readData(endless()), "limit", /Line 1/);
  assert.ok(sent < 100, `${sent} MiB were taken`);
});

test("a file too large for memory is refused early, with the rows that would fit", async () => {
  const megabyte = Buffer.alloc(1 << 20, "123456,7.25,1.5\n");
  let sent = 0;
  const pull = (controller) => {
    sent++;
    controller.enqueue(megabyte);
  };
  const huge = Object.defineProperties(new Blob(), {
    size: { value: 50e9 },
    stream: { value: () => new ReadableStream({ pull }) },
  });
  await refused(readData(huge), "outOfMemory", /thousand of its rows/);
  assert.ok(sent < 100, `${sent} MiB were taken`);
});
