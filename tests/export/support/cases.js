// Seeded tables that both formats are tried on.

import assert from "node:assert/strict";
import { train } from "tabfit";
import { uniform } from "../../support/data.js";

export function assertClose(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  assert.ok(expected.length > 0);
  expected.forEach((value, at) => {
    assert.ok(Math.abs(actual[at] - value) <= tolerance, `${actual[at]} is not ${value}, at ${at}`);
  });
}

const TARGETS = {
  squared: (score) => 1000 + 50 * score,
  logistic: (score) => (score > 0 ? "stays" : "leaves"),
  softmax: (score) => (score < -1 ? "low" : score < 1 ? "middle" : "high"),
  poisson: (score) => Math.floor(Math.exp(score / 2)),
  gamma: (score) => Math.exp(score / 2),
  tweedie: (score) => Math.max(score, 0),
  huber: (score) => score ** 3,
  quantile: (score) => score,
  hinge: (score) => (score > 0 ? 1 : -1),
};

export const LOSSES = Object.keys(TARGETS);
export const TREE_LOSSES = LOSSES.filter((loss) => loss !== "hinge");

/** Every kind of column that exports. Blanks matter to `y`, and `shop` has 150 values. */
export function sales(loss, count = 1500, seed = 1) {
  const random = uniform(seed);
  const below = (limit) => Math.floor(limit * random());
  const orBlank = (value) => (random() < 0.1 ? null : value);
  return Array.from({ length: count }, () => {
    const shop = Math.floor(150 * random() ** 2);
    const row = {
      price: orBlank(4 * random() - 2),
      city: orBlank(["Oslo", "Bergen", "Tromsø", "Bodø", "oslo"][below(5)]),
      visits: below(7) - 3,
      shop: `s${shop}`,
      member: orBlank(random() < 0.5),
      agreed: random() < 0.5 ? "yes" : "no",
    };
    const score =
      (row.price ?? 1.5) * (row.member ? 1 : 0.3) +
      (row.city === "Bergen" || row.city === null ? 1 : -0.7) +
      (row.agreed === "yes" ? 0.4 : -0.2) * row.visits +
      Math.sin(7 * shop) +
      random();
    return { ...row, y: TARGETS[loss](score) };
  });
}

/** The same rows with a share from 0 to 1 as their label. */
export const asShares = (rows) => rows.map((row) => ({ ...row, y: 1 / (1 + Math.exp(-row.y)) }));

/** Rows that training never saw, with unseen categories and with blanks where it had none. */
export function laterSales(loss) {
  const rows = sales(loss, 300, 2);
  const changes = [{ city: "Narvik" }, { shop: "new" }, { shop: null }, { visits: null }];
  return rows.map((row, at) => ({ ...row, ...changes[at % 10] }));
}

const VISITS = [-100, -3, -2.5, -2, -1, 0, 0.5, 1, 2, 3, 100];

/** Each of some new rows with rising `visits`. In `sales`, its effect has either sign. */
export const alongVisits = () =>
  sales("squared", 40, 3).flatMap((row) => VISITS.map((visits) => ({ ...row, visits })));

export function assertFallsAlongVisits(values) {
  const steps = values.flatMap((value, at) => (at % VISITS.length ? [value - values[at - 1]] : []));
  assert.ok(Math.max(...steps) <= 0 && Math.min(...steps) < 0);
}

export const fit = (rows, options) =>
  train(rows, { ...(Array.isArray(rows) && { target: "y" }), seed: 1, ...options });

export const AWKWARD_NAMES = [
  "unit price",
  "unit_price",
  'say "hi"',
  "a=b,c:d[0]{1}\\",
  "two\nlines",
  "Tree=0",
  "end of trees",
  "größe 価格 🙂",
  "label",
  "label_",
  "probabilities",
  "value",
  "%1",
  "constructor",
];

export const AWKWARD_WORDS = [
  'a "quoted" one',
  "back\\slash",
  "two\nlines",
  "pandas_categorical:[[",
  "東京 🙂",
  "line\u2028break",
  "a,b",
];

/** Columns with awkward names, by turns numbers and awkward words. The labels are such words. */
export function awkward() {
  const random = uniform(3);
  return Array.from({ length: 600 }, () => {
    const picks = AWKWARD_NAMES.map(() => Math.floor(AWKWARD_WORDS.length * random()));
    const cell = (pick, at) => [AWKWARD_NAMES[at], at % 2 ? AWKWARD_WORDS[pick] : pick];
    const sum = picks.reduce((total, pick) => total + pick, 0);
    return { ...Object.fromEntries(picks.map(cell)), y: AWKWARD_WORDS[Math.floor(sum / 8) % 4] };
  });
}

/** The double that is `steps` representable values further from zero. */
function beside(value, steps) {
  const bits = new BigInt64Array(Float64Array.of(value).buffer);
  bits[0] += BigInt(steps);
  return new Float64Array(bits.buffer)[0];
}

/**
 * A model of timestamps that single precision would merge and of values around zero, with rows
 * that lie on each of its thresholds and on the doubles to either side.
 */
export async function onThresholds() {
  const rows = Array.from({ length: 400 }, (_, at) => {
    const [time, change] = [1.7e9 + (at % 20) / 10, (at % 7) - 3];
    return { time, change, y: (at % 20) ** 2 + 30 * change };
  });
  const model = await fit(rows, { algorithm: "gbdt", iterations: 20, minLeafRows: 1 });
  const lines = new TextDecoder()
    .decode(await model.export("lightgbm"))
    .match(/(?<=^threshold=).+/gm);
  const thresholds = [...new Set(lines.flatMap((line) => line.split(" ").map(Number)))];
  assert.ok(thresholds.length > 20);
  const values = thresholds.flatMap((at) => [at, beside(at, 1), at && beside(at, -1)]);
  const probes = [0, ...values].map((value) => ({ time: value, change: value }));
  return { model, probes };
}

/** LibSVM rows with gaps among their indices, as text and as the dense rows that it stands for. */
export function sparse() {
  const random = uniform(4);
  const indices = [1, 2, 5, 9, 40];
  const rows = Array.from({ length: 500 }, () => {
    const cell = () => (random() < 0.5 ? 0 : Math.round(20 * random() - 10) / 10);
    return Object.fromEntries(indices.map((index) => [index, cell()]));
  });
  const line = (row) => {
    const entries = Object.entries(row).filter(([, value]) => value !== 0);
    const label = row[1] - row[5] + row[40] * row[2] + random() > 0.5 ? 1 : 0;
    return [label, ...entries.map((entry) => entry.join(":"))].join(" ");
  };
  return { rows, text: `${rows.map(line).join("\n")}\n` };
}

/** Times from 1896 to 2104, many near the turn of a month, where every part of the date matters. */
export function visits(count, seed) {
  const random = uniform(seed);
  const below = (limit) => Math.floor(limit * random());
  return Array.from({ length: count }, (_, at) => {
    const year = [1896, 1900, 1969, 1999, 2000, 2023, 2024, 2100, 2104][below(9)];
    const day = at % 2 ? below(31) : below(3);
    const time = new Date(Date.UTC(year, [below(12), 0, 2][at % 3], day, below(24), below(60)));
    const parts = [time.getUTCMonth(), time.getUTCDate(), time.getUTCDay(), time.getUTCHours()];
    const y = parts.reduce((sum, part) => sum + Math.sin(3 * part), year / 100);
    return { size: random(), when: at % 17 ? time.toISOString().slice(0, 19) : null, y };
  });
}

/** Whole numbers that are codes, from `first` on, beside a number. No label is negative. */
export function shops(first, count, seed) {
  const random = uniform(seed);
  return Array.from({ length: count }, (_, at) => {
    const [shop, size] = [Math.floor(120 * random()), 10 * random()];
    const y = Math.max(0, 4 * Math.sin(shop ** 2) + size + random() - 3);
    return { shop: at % 50 ? first + 7 * shop : null, size, y };
  });
}

/** Later rows of `shops`, with codes that training never saw and sizes far outside its range. */
export function laterShops(first) {
  const changes = [{ shop: first + 1 }, { shop: first - 9 }, { size: 500 }, { size: -500 }];
  return shops(first, 200, 2).map((row, at) => ({ ...row, ...changes[at % 10] }));
}
