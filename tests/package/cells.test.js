// A row's prediction depends on that row and the model alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel, readData, train } from "tabfit";
import { loadPredictor } from "tabfit/predict";
import { uniform } from "../support/data.js";

// Before any worker starts, so that local time differs from UTC everywhere.
process.env.TZ = "America/Los_Angeles";

const pad = (number) => String(number).padStart(2, "0");
const localText = (date) =>
  `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}T${pad(date.getHours())}:${pad(date.getMinutes())}`;
const dayOf = (n) => new Date(Date.UTC(2023, 0, 1 + 7 * n)).toISOString().slice(0, 10);

/** Ways to write the value of a whole number from 0 to 99. */
const SPELLINGS = [
  (n) => n,
  (n) => n / 8,
  (n) => `${n + 1},000.25`,
  (n) => `${n + 1},000`,
  (n) => `${n},5`,
  (n) => `${n + 1}.250`,
  (n) => `$${n}`,
  (n) => `${n}%`,
  (n) => (n < 5 ? "<5" : String(n)),
  (n) => `${n}:${pad(n % 60)}`,
  (n) => `${n % 24}:30`,
  (n) => `0${n % 7}`,
  dayOf,
  (n) => dayOf(n).split("-").reverse().join("/"),
  (n) => `${pad((n % 12) + 1)}/${pad((n % 28) + 1)}/${pad(n)}`,
  (n) => `${(n % 28) + 1}-${["Jan", "Feb", "Mar"][n % 3]}`,
  (n) => `${dayOf(n)} ${pad(n % 24)}:00`,
  (n) => `${dayOf(n)}T${pad(n % 24)}:00+01:00`,
  (n) => new Date(2024, 0, n, n % 24),
  (n) => n % 2 === 0,
  (n) => ["Yes", "no", "Y", "FALSE"][n % 4],
  (n) => ["Zürich", "Oslo", "NA", "Köln"][n % 4],
  (n) => ["Zu\u0308rich", "OSLO", "Ｏｓｌｏ", "Rome"][n % 4],
  (n) => `the parcel number ${n} came ${n % 2 ? "late" : "in good time"}`,
];
const MESS = [null, undefined, "", " ", "NA", "n/a", "None", "-", "oops", "inf", "45,00", " 7 "];

function csvOf(names, rows) {
  const cell = (value) => `"${value instanceof Date ? value.toISOString() : (value ?? "")}"`;
  const lines = rows.map((row) => names.map((name) => cell(row[name])).join(","));
  return `${names.join(",")}\n${lines.join("\n")}\n`;
}

/** A training table, and new rows in its own spellings and in others. */
function tablesOf(seed) {
  const random = uniform(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const own = { a: SPELLINGS[seed % SPELLINGS.length], b: pick(SPELLINGS), c: pick(SPELLINGS) };
  const row = (mess, foreign) => {
    const cells = { y: 0 };
    for (const [name, spell] of Object.entries(own)) {
      const n = below(100);
      const value =
        random() < mess ? pick(MESS) : (random() < foreign ? pick(SPELLINGS) : spell)(n);
      // A CSV file can hold a number only as text, in which 1.125 may be over a thousand.
      if (value !== undefined) cells[name] = typeof value === "number" ? String(value) : value;
      cells.y += n;
    }
    return cells;
  };
  const training = Array.from({ length: 80 }, () => row(0.03, 0));
  const fresh = Array.from({ length: 8 }, () => row(0.15, 0.3));
  for (const open of ["03/04/2024", "1,234"]) fresh.push({ ...row(0, 0), a: open, b: open });
  return { training, fresh, shuffled: (items) => items.toSorted(() => random() - 0.5) };
}

/** The predictions, or the code and option of the refusal. */
async function outcome(predict) {
  try {
    return [...(await predict())];
  } catch (error) {
    if (!error.code) throw error;
    return `${error.code} ${error.option}`;
  }
}

async function viaDataset(model, source, options) {
  const data = await readData(source, options);
  return model.predict(data).finally(() => data.dispose());
}

/** Every way to score rows. A Dataset that is read without the model may also ask for `like`. */
function pathsOf(model, predictor, read) {
  const csv = (rows) => csvOf(["a", "b", "c"], rows);
  return {
    objects: (rows) => model.predict(rows, { read }),
    csv: (rows) => model.predict(csv(rows), { read }),
    predictor: (rows) => predictor.predict(rows, { read }),
    "Dataset of objects": (rows) => viaDataset(model, rows, { ...read, like: model }),
    "Dataset of CSV": (rows) => viaDataset(model, csv(rows), { ...read, like: model }),
    "Dataset on its own": (rows) =>
      viaDataset(model, csv(rows), { ...read, header: true, headerRows: 1 }),
    async predictCsv(rows) {
      const text = await (await model.predictCsv(csv(rows), { read })).text();
      const lines = text.trim().split(/\r?\n/).slice(1);
      return lines.map((line) =>
        Number(
          line
            .match(/("[^"]*"|[^,]*)$/)[0]
            .replaceAll('"', "")
            .replace(",", "."),
        ),
      );
    },
  };
}

test("each row scores the same alone, in a shuffled batch and on every path", async () => {
  const seen = { scored: 0, ambiguous: 0, onItsOwn: 0 };
  for (let seed = 1; seed <= 2 * SPELLINGS.length; seed++) {
    const { training, fresh, shuffled } = tablesOf(seed);
    const source = seed % 3 ? csvOf(["a", "b", "c", "y"], training) : training;
    const saved = await (await train(source, { target: "y", algorithm: "cg", seed })).save();
    const [model, predictor] = [await loadModel(saved), await loadPredictor(saved)];

    // Among words, a Date has no one spelling that a CSV file could share.
    for (const { name } of model.columns.filter(({ type }) => /category|text/.test(type))) {
      for (const row of fresh) if (row[name] instanceof Date) row[name] = row[name].toISOString();
    }

    for (const read of [undefined, { dateOrder: "dmy", decimal: "." }]) {
      const alone = new Map();
      for (const row of fresh)
        alone.set(row, await outcome(() => predictor.predict([row], { read })));
      const settled = fresh.filter((row) => Array.isArray(alone.get(row)));
      const open = fresh.filter((row) => !settled.includes(row));
      assert.ok(!read || open.length === 0, "the options settle every cell");
      seen.scored += settled.length;
      seen.ambiguous += open.length;

      const batches = [shuffled(settled), ...open.map((row) => shuffled([row, ...settled]))];
      for (const batch of [...batches, ...(read ? [] : fresh.map((row) => [row]))]) {
        const outcomes = batch.map((row) => alone.get(row));
        const expected = outcomes.find((found) => !Array.isArray(found)) ?? outcomes.flat();
        if (!Array.isArray(expected)) assert.match(expected, /^ambiguous (dateOrder|decimal)$/);
        for (const [path, predict] of Object.entries(pathsOf(model, predictor, read))) {
          const found = await outcome(() => predict(batch));
          if (path === "Dataset on its own" && found === "columnType like") continue;
          seen.onItsOwn += path === "Dataset on its own";
          assert.deepEqual(found, expected, `seed ${seed}, ${path}: ${JSON.stringify(batch)}`);
        }
      }
    }
  }
  assert.ok(seen.scored > 800 && seen.ambiguous > 5 && seen.onItsOwn > 200, JSON.stringify(seen));
});

/** Each way's prediction for the one value, which must all agree. */
async function scorerOf(cells, label) {
  const rows = cells.map((at, index) => ({ at, y: label(index) }));
  const model = await train(rows, { target: "y", algorithm: "cg", l2: 1e-6 });
  const predictor = await loadPredictor(await model.save());
  return async (at) => {
    const [value] = await model.predict([{ at }]);
    assert.equal(predictor.predict([{ at }])[0], value);
    return value;
  };
}

test("a Date scores as the local time that the app shows for it", async () => {
  const times = Array.from({ length: 480 }, (_, hour) => new Date(2026, 0, 20, hour));
  assert.equal(times[0].getTimezoneOffset(), 480);
  for (const spell of [localText, (date) => date, (date) => date.toISOString()]) {
    const score = await scorerOf(times.map(spell), (hour) => hour % 24);
    const atNine = await score(new Date(2026, 1, 3, 9));
    assert.equal(await score("2026-02-03T09:00"), atNine);
    assert.ok(Math.abs(atNine - 9) < 0.1, `${atNine}`);
  }
});

test("in a column of days, midnight is that day in UTC and in local time", async () => {
  const days = Array.from({ length: 90 }, (_, day) => new Date(2026, 0, day + 1));
  for (const spell of [(date) => localText(date).slice(0, 10), (date) => date]) {
    const score = await scorerOf(days.map(spell), (day) => day % 7);
    const expected = await score("2026-02-03");
    assert.ok(Math.abs(expected - (33 % 7)) < 0.1, `${expected}`);
    assert.equal(await score(new Date("2026-02-03")), expected);
    assert.equal(await score(new Date(2026, 1, 3)), expected);
  }
});

test("a category is known in any Unicode form, letter case or width", async () => {
  const towns = Array.from({ length: 30 }, (_, row) => ["Zu\u0308rich", "Zürich", "Oslo"][row % 3]);
  const score = await scorerOf(towns, (row) => (row % 3 < 2 ? 10 : 0));
  const expected = await score("Zürich");
  assert.ok(Math.abs(expected - 10) < 0.01);
  for (const town of ["Zu\u0308rich", "ZÜRICH", "ｚüｒｉｃｈ"])
    assert.equal(await score(town), expected);
});

test("the predictor takes `labelWeights`, which settles a line that starts with a pair", async () => {
  const lines = "2:1 1:2\n-1:1 2:1\n1:1 1:2 2:1\n-2:1 2:2\n";
  const options = { algorithm: "cg", loss: "squared", l2: 0, read: { labelWeights: true } };
  const predictor = await loadPredictor(await (await train(lines, options)).save());
  const said = (labelWeights) => predictor.predict(["1:3 2:1"], { read: { labelWeights } })[0];
  assert.deepEqual([said(false), said(true)].map(Math.round), [2, -1]);
});
