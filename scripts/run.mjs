// Running other programs from the scripts.

import { spawn, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { root } from "./paths.mjs";

/** A failure whose message says all there is to say, so that no stack is printed. */
export class ScriptError extends Error {}

/** @typedef {{ env?: NodeJS.ProcessEnv, cwd?: string }} Surroundings */

/**
 * Runs a program to its end, with its output on ours. Programs from node_modules are found too.
 * @param {string} program
 * @param {string[]} args
 * @param {Surroundings} [surroundings]
 * @returns {Promise<void>}
 */
export function run(program, args, { env = process.env, cwd = root } = {}) {
  const PATH = [join(root, "node_modules", ".bin"), env.PATH].join(delimiter);
  // npm reads a package's standard output while it packs it, so ours goes to standard error.
  const stdout = process.env.npm_lifecycle_event === "prepare" ? 2 : 1;
  const child = spawn(program, args, { cwd, env: { ...env, PATH }, stdio: ["ignore", stdout, 2] });
  return new Promise((resolve, reject) => {
    const fail = () => reject(new ScriptError(`Failed: ${program} ${args.join(" ")}`));
    child.on("error", fail);
    child.on("exit", (code) => (code === 0 ? resolve() : fail()));
  });
}

/**
 * What a program prints, or undefined if it is absent or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Surroundings} [surroundings]
 */
export function output(program, args, { env = process.env, cwd = root } = {}) {
  const result = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/**
 * Runs a script's body, and ends the process with one line if a step fails.
 * @param {() => Promise<unknown>} body
 */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    console.error(error instanceof ScriptError ? error.message : error);
    process.exit(1);
  }
}
