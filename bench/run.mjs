// The benchmark's command line. docs/benchmarks.md has the method and the flags.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus, type } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { cache } from "../scripts/paths.mjs";
import { pythonFor } from "../scripts/python.mjs";
import { main, ScriptError } from "../scripts/run.mjs";
import { details, HEADER, tableLines } from "./report.mjs";
import { AUTO } from "./rows/auto.mjs";
import { BROWSERS } from "./rows/browsers.mjs";
import { LINEAR } from "./rows/linear.mjs";
import { READING } from "./rows/reading.mjs";
import { TREES } from "./rows/trees.mjs";
import { measure, prepare } from "./runner.mjs";

/** @type {Record<string, import("./runner.mjs").Row>} */
const ROWS = { ...TREES, ...LINEAR, ...READING, ...AUTO, ...BROWSERS };
const HEADLINES = "gbdt goss explain l2 l1 lasso-cv vw csv csv-dates auto".split(" ");

const FLAGS = /** @type {const} */ ({
  prepare: { type: "boolean", default: false },
  report: { type: "boolean", default: false },
  alone: { type: "boolean", default: false },
  sets: { type: "string", default: "" },
  cache: { type: "string", default: join(cache, "bench") },
  threads: { type: "string", default: "2" },
  runs: { type: "string", default: "3" },
  scale: { type: "string", default: "1" },
  options: { type: "string", default: "{}" },
});

/**
 * @param {string} flag
 * @param {string} text
 */
function positive(flag, text) {
  if (Number(text) > 0) return Number(text);
  throw new ScriptError(`--${flag} takes a positive number, not "${text}".`);
}

/** @param {string[]} words */
function rowsNamed(words) {
  const names = words.includes("all") ? Object.keys(ROWS) : words.length > 0 ? words : HEADLINES;
  return names.map((name) => {
    const row = ROWS[name];
    if (row) return { name, row };
    throw new ScriptError(`There is no row "${name}". The rows: ${Object.keys(ROWS).join(", ")}.`);
  });
}

await main(async () => {
  const { values: flags, positionals } = parseArgs({ options: FLAGS, allowPositionals: true });
  const rows = rowsNamed(positionals);
  const settings = {
    python: flags.report ? "" : await pythonFor("bench"),
    // npm runs a script in the package's folder, and keeps the caller's here.
    cache: resolve(process.env.INIT_CWD ?? "", flags.cache),
    scale: positive("scale", flags.scale),
    threads: positive("threads", flags.threads),
    runs: positive("runs", flags.runs),
    options: JSON.parse(flags.options),
  };
  const isWhole = !flags.alone && !flags.sets && settings.scale === 1 && flags.options === "{}";
  const results = join(settings.cache, `results-${settings.threads}-threads`);
  mkdirSync(results, { recursive: true });

  const machine = `${cpus()[0]?.model.trim()}, ${cpus().length} cores, ${type()}`;
  console.log(`${machine}, Node ${process.versions.node}; ${flags.threads} threads.`);
  if (!flags.prepare && !flags.alone) console.log(`\n${HEADER}`);
  for (const { name, row: whole } of rows) {
    const sets = whole.sets.filter((set) => new RegExp(flags.sets).test(`${set}`));
    const row = { ...whole, sets, peers: flags.alone ? [] : whole.peers };
    const file = join(results, `${name}.json`);
    const cases = flags.report && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
    if (!flags.report) console.error(`${name}, at ${Math.round(process.uptime())} s`);
    try {
      if (flags.prepare) prepare(row, settings);
      else if (!flags.report) {
        for await (const measured of measure(row, settings)) {
          console.error(details(measured));
          cases.push(measured);
        }
        if (isWhole) writeFileSync(file, JSON.stringify(cases));
      }
      if (cases.length > 0 && !flags.alone) console.log(tableLines(name, row, cases).join("\n"));
    } catch (error) {
      // The other rows are still worth having.
      console.error(error instanceof ScriptError ? error.message : error);
      process.exitCode = 1;
    }
  }
});
