import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "../../../scripts/paths.mjs";

const here = join(root, "tests", "engines");

/** The program in the one package of this scope that npm installed for this machine. */
function installed(scope, path) {
  const folder = join(here, "node_modules", scope);
  const programs = existsSync(folder) ? readdirSync(folder) : [];
  return programs.map((name) => join(folder, name, path)).find(existsSync);
}

export const BUN = installed("@oven", "bin/bun");
export const DENO = installed("@deno", "deno");
export const WORKERD = installed("@cloudflare", "bin/workerd");

/** The JSON that a program prints. The limit only turns a hang into a failure. */
export async function printedBy(program, ...args) {
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1", NO_COLOR: "1" };
  const { stdout } = await promisify(execFile)(program, args, { cwd: here, env, timeout: 300_000 });
  return JSON.parse(stdout);
}

export const workIn = (...command) => printedBy(...command, "support/script.js");
