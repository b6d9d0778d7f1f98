// The benchmark's command line. docs/benchmarks.md has the method and the flags.

import { cpus, release, type } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { markdown } from "./report.mjs";
import { ACCURACY } from "./rows/accuracy.mjs";
import { BROWSERS } from "./rows/browsers.mjs";
import { FILES } from "./rows/files.mjs";
import { LINEAR } from "./rows/linear.mjs";
import { TREES } from "./rows/trees.mjs";
import { Runner, Skipped } from "./runner.mjs";

/** @type {Record<string, import("./report.mjs").Row>} */
const ROWS = { ...TREES, ...LINEAR, ...FILES, ...BROWSERS, ...ACCURACY };

const { values: flags } = parseArgs({
  options: {
    only: { type: "string" },
    data: { type: "string" },
    tables: { type: "string" },
    cache: { type: "string", default: fileURLToPath(new URL("../.cache/bench", import.meta.url)) },
    threads: { type: "string", default: "2" },
    runs: { type: "string", default: "3" },
    options: { type: "string", default: "{}" },
    "no-peers": { type: "boolean", default: false },
  },
});

const chosen = flags.only?.split(",") ?? Object.keys(ROWS);
const unknown = chosen.find((name) => !Object.hasOwn(ROWS, name));
if (unknown !== undefined) {
  console.error(`There is no row "${unknown}". Choose from: ${Object.keys(ROWS).join(", ")}.`);
  process.exit(2);
}

const runner = new Runner({
  cache: resolve(flags.cache),
  realData: flags.data && resolve(flags.data),
  tables: flags.tables?.split(","),
  peers: !flags["no-peers"],
  threads: Number(flags.threads),
  repeat: { runs: Number(flags.runs), seconds: 5 },
  options: JSON.parse(flags.options),
});

const figures = [];
for (const [row, measure] of Object.entries(ROWS).filter(([name]) => chosen.includes(name))) {
  console.error(`${row} (at ${Math.round(process.uptime())} s)`);
  try {
    figures.push(...(await measure(runner)).map((figure) => ({ row, ...figure })));
  } catch (error) {
    const skipped = error instanceof Skipped;
    if (!skipped) {
      console.error(String(error));
      process.exitCode = 1;
    }
    figures.push({ row, work: skipped ? `Skipped: ${error.message}` : "**Failed**", value: NaN });
  }
}

const machine = `${cpus()[0]?.model.trim()}, ${type()} ${release()}, Node ${process.versions.node}`;
console.log(`\n${machine}; ${flags.threads} threads.\n\n${markdown(figures)}`);
if (flags["no-peers"]) console.log("\nThe peers did not run: their figures are from an earlier run.");
