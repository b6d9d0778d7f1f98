// Measures the intervals of the default model on public tables, beside conformalised LightGBM
// quantile models. docs/decisions.md has the method.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { train } from "tabfit";
import { cache } from "../../scripts/paths.mjs";
import { pythonFor } from "../../scripts/python.mjs";
import { main, ScriptError } from "../../scripts/run.mjs";
import { SPLITS, TABLES } from "../auto/tables.mjs";
import { inPython } from "../processes.mjs";
import { median } from "../report.mjs";

/**
 * @typedef {import("../jobs.mjs").Data & { target: string }} Split
 * @typedef {{ lower: ArrayLike<number>, upper: ArrayLike<number> }} Bounds
 * @typedef {{ covered: number, width: number }} Outcome
 * @typedef {{ isLow: boolean, ours: Outcome, theirs: Outcome }} Row
 */

const FLAGS = /** @type {const} */ ({
  level: { type: "string", default: "0.8" },
  tables: { type: "string", default: "" },
  cache: { type: "string", default: join(cache, "bench") },
});

/**
 * What became of each test row of a split.
 * @param {Split} split
 * @param {number} level
 * @param {string} python
 * @returns {Promise<Row[]>}
 */
async function measure(split, level, python) {
  const read = (/** @type {string} */ part) => readFileSync(join(split.folder, `${part}.csv`));
  const model = await train(read("train"), { target: split.target, seed: 1 });
  const predictions = [.../** @type {Float64Array} */ (await model.predict(read("test")))];
  const ours = await model.predictInterval(read("test"), { level });
  /** @type {Bounds & { labels: number[] }} */
  const theirs = inPython(python, "intervals.conformalised", { data: split, level });
  const middle = median(predictions);
  return theirs.labels.map((label, row) => {
    const outcome = (/** @type {Bounds} */ bounds) => {
      const [lower, upper] = [bounds.lower[row] ?? NaN, bounds.upper[row] ?? NaN];
      return { covered: Number(lower <= label && label <= upper), width: upper - lower };
    };
    const isLow = (predictions[row] ?? NaN) <= middle;
    return { isLow, ours: outcome(ours), theirs: outcome(theirs) };
  });
}

/**
 * @param {Row[]} rows
 * @param {"ours" | "theirs"} side
 * @param {keyof Outcome} key
 */
const mean = (rows, side, key) => rows.reduce((sum, row) => sum + row[side][key], 0) / rows.length;

await main(async () => {
  const { values: flags } = parseArgs({ options: FLAGS });
  const tables = TABLES.filter(
    ({ name, loss }) => loss === "squared" && new RegExp(flags.tables).test(name),
  );
  if (tables.length === 0) throw new ScriptError(`No table's name matches "${flags.tables}".`);
  const python = await pythonFor("bench");
  const request = { cache: resolve(flags.cache), tables, count: SPLITS };
  /** @type {Split[][]} */
  const splitsByTable = inPython(python, "real.public_splits", request);

  console.log(
    "| Table | Rows | Covered | Lower half | Upper half | LightGBM covers | Width over it |",
  );
  console.log("| --- | --- | --- | --- | --- | --- | --- |");
  for (const [at, splits] of splitsByTable.entries()) {
    /** @type {Row[]} */
    let rows = [];
    for (const split of splits)
      rows = rows.concat(await measure(split, Number(flags.level), python));
    const parts = [rows, rows.filter((row) => row.isLow), rows.filter((row) => !row.isLow)];
    const shares = [
      ...parts.map((part) => mean(part, "ours", "covered")),
      mean(rows, "theirs", "covered"),
    ];
    const width = mean(rows, "ours", "width") / mean(rows, "theirs", "width");
    const percents = shares.map((share) => `${(100 * share).toFixed(1)}%`);
    console.log(
      `| ${[tables[at]?.name, rows.length, ...percents, width.toFixed(2)].join(" | ")} |`,
    );
  }
});
