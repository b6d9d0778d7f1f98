// The benchmark's command line. docs/benchmarks.md has the method and the flags.

import { cpus, type } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { cache } from "../scripts/paths.mjs";
import { pythonFor } from "../scripts/python.mjs";
import { main, ScriptError } from "../scripts/run.mjs";
import { HEADER, tableLine } from "./report.mjs";
import { ACCURACY } from "./rows/accuracy.mjs";
import { BROWSERS } from "./rows/browsers.mjs";
import { FILES } from "./rows/files.mjs";
import { LINEAR } from "./rows/linear.mjs";
import { SHAPES } from "./rows/shapes.mjs";
import { TREES } from "./rows/trees.mjs";
import { Runner, Skipped } from "./runner.mjs";

/** @type {Record<string, import("./report.mjs").Row>} */
const ROWS = { ...TREES, ...LINEAR, ...FILES, ...SHAPES, ...BROWSERS, ...ACCURACY };

const FLAGS = /** @type {const} */ ({
  only: { type: "string" },
  data: { type: "string" },
  tables: { type: "string" },
  cache: { type: "string", default: join(cache, "bench") },
  threads: { type: "string", default: "2" },
  runs: { type: "string", default: "3" },
  scale: { type: "string", default: "1" },
  options: { type: "string", default: "{}" },
  "no-peers": { type: "boolean", default: false },
  verbose: { type: "boolean", default: false },
});

/**
 * @param {string} flag
 * @param {string} text
 */
function positive(flag, text) {
  if (Number(text) > 0) return Number(text);
  throw new ScriptError(`--${flag} takes a positive number, not "${text}".`);
}

/**
 * A row's figures. One that fails or is skipped says so, and the run goes on.
 * @param {import("./report.mjs").Row} row
 * @param {Runner} runner
 */
async function figuresOf(row, runner) {
  try {
    return await row(runner);
  } catch (error) {
    if (error instanceof Skipped) return [{ work: `Skipped: ${error.message}`, value: NaN }];
    console.error(error instanceof ScriptError ? error.message : error);
    process.exitCode = 1;
    return [{ work: "**Failed**", value: NaN }];
  }
}

await main(async () => {
  const { values: flags } = parseArgs({ options: FLAGS });
  const rows = (flags.only?.split(",") ?? Object.keys(ROWS)).map((name) => {
    const row = ROWS[name];
    if (row) return { name, row };
    throw new ScriptError(`There is no row "${name}". The rows: ${Object.keys(ROWS).join(", ")}.`);
  });
  // npm runs a script in the package's folder, and keeps the caller's here.
  const path = (/** @type {string} */ given) => resolve(process.env.INIT_CWD ?? "", given);
  const runner = new Runner({
    python: await pythonFor("bench"),
    cache: path(flags.cache),
    realData: flags.data && path(flags.data),
    tables: flags.tables?.split(","),
    scale: positive("scale", flags.scale),
    peers: !flags["no-peers"],
    threads: positive("threads", flags.threads),
    repeat: { runs: positive("runs", flags.runs), seconds: 4 },
    options: JSON.parse(flags.options),
    verbose: flags.verbose,
  });

  const machine = `${cpus()[0]?.model.trim()}, ${cpus().length} cores, ${type()}`;
  console.log(`${machine}, Node ${process.versions.node}; ${flags.threads} threads.`);
  if (runner.settings.scale !== 1) console.log(`Generated data has ${flags.scale} times its rows.`);
  if (flags["no-peers"]) console.log("The peers' figures are from an earlier run.");
  console.log(`\n${HEADER}`);
  for (const { name, row } of rows) {
    runner.log(`${name}, at ${Math.round(process.uptime())} s`);
    for (const figure of await figuresOf(row, runner)) console.log(tableLine(name, figure));
  }
});
