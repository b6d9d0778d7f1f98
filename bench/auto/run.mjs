// Compares `auto`'s test loss on many public tables with CatBoost's, or with another build's.
// docs/benchmarks.md has the flags.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { cache } from "../../scripts/paths.mjs";
import { pythonFor } from "../../scripts/python.mjs";
import { main, ScriptError } from "../../scripts/run.mjs";
import { inPython } from "../processes.mjs";
import { geometricMean, median, rounded } from "../report.mjs";
import { SPLITS, TABLES } from "./tables.mjs";

/**
 * @typedef {import("../jobs.mjs").Data & { target: string, rows: number }} Split
 * @typedef {{ loss: number, seconds: number }} Score Log loss or RMSE, and CPU time on one thread.
 * @typedef {(splits: Split[]) => Promise<Score[]>} Contender
 */

const here = (/** @type {string} */ file) => fileURLToPath(new URL(file, import.meta.url));

const FLAGS = /** @type {const} */ ({
  build: { type: "string", default: here("../../dist") },
  against: { type: "string", default: "catboost" },
  tables: { type: "string", default: "" },
  cache: { type: "string", default: join(cache, "bench") },
});

/**
 * A contender that scores only the splits for which it has no result on disk.
 * @param {string} name
 * @param {Contender} contender
 * @returns {Contender}
 */
function remembered(name, contender) {
  const file = (/** @type {Split} */ split) => join(split.folder, `${name}.json`);
  return async (splits) => {
    const missing = splits.filter((split) => !existsSync(file(split)));
    const scores = missing.length > 0 ? await contender(missing) : [];
    for (const [at, split] of missing.entries()) {
      writeFileSync(file(split), JSON.stringify(scores[at]));
    }
    return splits.map((split) => JSON.parse(readFileSync(file(split), "utf8")));
  };
}

/**
 * The build of tabfit in a folder such as dist/. Its results are kept under a hash of its code.
 * @param {string} folder
 */
function tabfitIn(folder) {
  const hash = createHash("sha256");
  for (const file of readdirSync(folder).sort()) {
    if (file.endsWith(".js")) hash.update(readFileSync(join(folder, file)));
  }
  const cpuSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
  /** @type {typeof import("tabfit") | undefined} */
  let tabfit;
  return remembered(`tabfit-${hash.digest("hex").slice(0, 8)}`, async (splits) => {
    if (!tabfit) {
      const url = pathToFileURL(resolve(folder, "index.js")).href;
      tabfit = /** @type {typeof import("tabfit")} */ (await import(url));
      tabfit.configure({ threads: 1 });
    }
    const scores = [];
    for (const { folder, target, loss } of splits) {
      const read = (/** @type {string} */ part) => readFileSync(join(folder, `${part}.csv`));
      // This is the default call: the loss is named only for CatBoost.
      const before = cpuSeconds();
      const model = await tabfit.train(read("train"), { target, seed: 1 });
      const seconds = cpuSeconds() - before;
      const { rmse, logLoss } = await model.evaluate(read("test"));
      scores.push({ loss: (loss === "squared" ? rmse : logLoss) ?? NaN, seconds });
    }
    return scores;
  });
}

/**
 * @param {Score[]} ours
 * @param {Score[]} theirs
 * @param {keyof Score} key
 */
const meanRatio = (ours, theirs, key) =>
  geometricMean(ours.map((score, at) => score[key] / (theirs[at]?.[key] ?? NaN)));

await main(async () => {
  const { values: flags } = parseArgs({ options: FLAGS });
  const tables = TABLES.filter(({ name }) => new RegExp(flags.tables).test(name));
  if (tables.length === 0) throw new ScriptError(`No table's name matches "${flags.tables}".`);
  const python = await pythonFor("bench");
  const request = { cache: resolve(flags.cache), tables, count: SPLITS };
  /** @type {Split[][]} */
  const splitsByTable = inPython(python, "real.public_splits", request);
  /** @type {Contender} */
  const catboost = async (splits) => inPython(python, "trees.catboost_on_each", { splits });
  const own = tabfitIn(flags.build);
  const other =
    flags.against === "catboost" ? remembered("catboost", catboost) : tabfitIn(flags.against);

  console.log(`| Table | Rows | Test loss over ${flags.against} | CPU time |`);
  console.log("| --- | --- | --- | --- |");
  const [losses, times] = /** @type {[number[], number[]]} */ ([[], []]);
  for (const [at, splits] of splitsByTable.entries()) {
    const [ours, theirs] = [await own(splits), await other(splits)];
    const [loss, time] = [meanRatio(ours, theirs, "loss"), meanRatio(ours, theirs, "seconds")];
    losses.push(loss);
    times.push(time);
    const cells = [tables[at]?.name, splits[0]?.rows, rounded(loss, 4), rounded(time)];
    console.log(`| ${cells.join(" | ")} |`);
  }
  const [wins, ties] = [losses.filter((loss) => loss < 1), losses.filter((loss) => loss === 1)];
  console.log(
    `\nTest loss: geometric mean ${rounded(geometricMean(losses), 4)}, median ` +
      `${rounded(median(losses), 4)}, ${wins.length} wins and ${ties.length} ties in ` +
      `${losses.length} tables. CPU time: geometric mean ${rounded(geometricMean(times))}.`,
  );
});
