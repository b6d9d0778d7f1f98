// Starts the processes that make data and take measurements, one at a time.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ScriptError } from "../scripts/run.mjs";

/**
 * @typedef {import("./jobs.mjs").Data} Data
 * @typedef {import("./jobs.mjs").Request} Request
 * @typedef {Record<string, any>} Result What a job or a peer printed.
 *
 * @typedef {object} Settings
 * @property {string} python
 * @property {string} cache
 * @property {string | undefined} realData
 * @property {string[] | undefined} tables
 * @property {number} scale
 * @property {boolean} peers
 * @property {number} threads
 * @property {Request["repeat"]} repeat
 * @property {import("tabfit").TrainOptions} options
 * @property {boolean} verbose
 */

/** A measurement that takes longer has hung. */
export const TIMEOUT_MS = 5 * 60_000;

/** For what is too slow to repeat, or is not timed. */
export const ONCE = { repeat: { runs: 1, seconds: 0 } };

/**
 * The best of three turns for each of two measurements. A shared machine changes its pace from
 * minute to minute, so tabfit is compared with itself only in turns.
 * @param {(() => Result | Promise<Result>)[]} sides
 */
export async function inTurns(...sides) {
  /** @type {Result[]} */
  const best = [];
  for (let turn = 0; turn < 3; turn++) {
    for (const [at, measure] of sides.entries()) {
      const result = await measure();
      if (result.seconds < (best[at]?.seconds ?? Infinity)) best[at] = result;
    }
  }
  return /** @type {[Result, Result]} */ (best);
}

/** Thrown when a row needs something that this machine lacks. */
export class Skipped extends Error {}

const here = (/** @type {string} */ file) => fileURLToPath(new URL(file, import.meta.url));

export class Runner {
  /** @type {Map<string, Result>} Rows share what they have in common. */
  #results = new Map();

  /** @param {Settings} settings */
  constructor(settings) {
    this.settings = settings;
  }

  /** @param {string} name One of the sets in peers/synthetic.py. */
  synthetic(name) {
    return this.#data("synthetic.make", { name, scale: this.settings.scale });
  }

  /**
   * @param {string} shape One of those in peers/shapes.py.
   * @param {number} rows
   * @param {number} size Along the shape's awkward axis.
   */
  shaped(shape, rows, size) {
    return this.#data("shapes.make", { shape, rows, size });
  }

  /** @param {string} name A folder under `--data`. */
  real(name) {
    const source = this.settings.realData;
    if (!source || !existsSync(join(source, name))) throw new Skipped(`needs ${name} in --data`);
    return this.#data("real.local", { source, name });
  }

  /** @param {{ name: string, target: string, loss: string, drop: string[] }} table */
  published(table) {
    return this.#data("real.public", table);
  }

  /**
   * @param {Data} data
   * @param {Partial<Request>} changes
   * @returns {Request}
   */
  request(data, changes) {
    const { threads, repeat, options } = this.settings;
    return { data, threads, repeat, ...changes, options: { ...changes.options, ...options } };
  }

  /**
   * Measures tabfit in a fresh Node process, unless an earlier row has measured the same.
   * @param {import("./node-job.mjs").JobName} job
   * @param {Data} data
   * @param {Partial<Request>} changes
   * @returns {Result}
   */
  tabfit(job, data, changes = {}) {
    const key = JSON.stringify([job, this.request(data, changes)]);
    return this.#once(key, () => this.tabfitAfresh(job, data, changes));
  }

  /** @type {Runner["tabfit"]} */
  tabfitAfresh(job, data, changes = {}) {
    const words = [here("node-job.mjs"), job, JSON.stringify(this.request(data, changes))];
    const result = run(`tabfit's ${job}`, process.execPath, words);
    this.log(`  tabfit ${job} ${JSON.stringify(changes)}`, result);
    return result;
  }

  /**
   * Measures a peer. Under `--no-peers`, gives its last result instead, or nothing.
   * @param {string} name A function in peers/.
   * @param {Data} data
   * @param {object} changes
   * @returns {Result}
   */
  peer(name, data, changes = {}) {
    const { threads, repeat, peers } = this.settings;
    const key = createHash("sha256").update(JSON.stringify([threads, changes]));
    const last = join(data.folder, `${name}-${key.digest("hex").slice(0, 8)}.json`);
    if (!peers) return existsSync(last) ? JSON.parse(readFileSync(last, "utf8")) : {};
    const result = this.#call(name, { data, threads, repeat, ...changes });
    writeFileSync(last, JSON.stringify(result));
    this.log(`  ${name}`, result);
    return result;
  }

  /**
   * @param {string} what
   * @param {Result} [result]
   */
  log(what, result) {
    if (this.settings.verbose) console.error(what, result ? JSON.stringify(result) : "");
  }

  /**
   * @param {string} key
   * @param {() => Result} find
   */
  #once(key, find) {
    const result = this.#results.get(key) ?? find();
    this.#results.set(key, result);
    return result;
  }

  /**
   * @param {string} name
   * @param {object} request
   */
  #data(name, request) {
    const make = () => this.#call(name, { cache: this.settings.cache, ...request });
    return /** @type {Data} */ (this.#once(JSON.stringify([name, request]), make));
  }

  /**
   * @param {string} name
   * @param {object} request
   */
  #call(name, request) {
    const words = ["-B", "-W", "ignore", here("peers/main.py"), name, JSON.stringify(request)];
    // Inherited BLAS settings could hold a peer to slow kernels.
    const inherited = Object.entries(process.env).filter(([key]) => !key.startsWith("OPENBLAS_"));
    const env = { ...Object.fromEntries(inherited), OMP_NUM_THREADS: `${this.settings.threads}` };
    return run(name, this.settings.python, words, env);
  }
}

/**
 * The JSON on the last line that a program prints.
 * @param {string} what
 * @param {string} program
 * @param {string[]} words
 * @returns {Result}
 */
function run(what, program, words, env = process.env) {
  const { status, signal, error, stdout, stderr } = spawnSync(program, words, {
    env,
    encoding: "utf8",
    timeout: TIMEOUT_MS,
  });
  if (status !== 0) throw new ScriptError(`${what} failed: ${error ?? signal ?? ""}\n${stderr}`);
  return JSON.parse(stdout.trimEnd().split("\n").at(-1) ?? "");
}
