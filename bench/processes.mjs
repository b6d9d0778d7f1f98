// Starts the processes that make data and take measurements, one at a time.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { ScriptError } from "../scripts/run.mjs";

/** A process that takes longer has hung. */
export const TIMEOUT_MS = 10 * 60_000;

const here = (/** @type {string} */ file) => fileURLToPath(new URL(file, import.meta.url));

/**
 * Runs one of tabfit's jobs.
 * @param {keyof typeof import("./jobs.mjs").JOBS} job
 * @param {import("./jobs.mjs").Request} request
 */
export function inNode(job, request) {
  const words = [here("node-job.mjs"), job, JSON.stringify(request)];
  return run(`tabfit's ${job}`, process.execPath, words, process.env);
}

/**
 * Calls a function in peers/.
 * @param {string} python
 * @param {string} name As `module.function`.
 * @param {{ threads?: number } & Record<string, unknown>} request
 */
export function inPython(python, name, request) {
  const words = ["-B", "-W", "ignore", here("peers/main.py"), name, JSON.stringify(request)];
  // Inherited BLAS settings could hold a peer to slow kernels.
  const inherited = Object.entries(process.env).filter(([key]) => !key.startsWith("OPENBLAS_"));
  const threads = `${request.threads ?? 1}`;
  const limits = { OMP_NUM_THREADS: threads, POLARS_MAX_THREADS: threads };
  return run(name, python, words, { ...Object.fromEntries(inherited), ...limits });
}

/**
 * The JSON on the last line that a program prints.
 * @param {string} what
 * @param {string} program
 * @param {string[]} words
 * @param {NodeJS.ProcessEnv} env
 */
function run(what, program, words, env) {
  const { status, signal, error, stdout, stderr } = spawnSync(program, words, {
    env,
    encoding: "utf8",
    timeout: TIMEOUT_MS,
  });
  if (status !== 0) throw new ScriptError(`${what} failed: ${error ?? signal ?? ""}\n${stderr}`);
  return JSON.parse(stdout.trimEnd().split("\n").at(-1) ?? "");
}
