// Installs the npm dependencies. It imports none of them, so that it runs in a fresh clone.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { root } from "./paths.mjs";
import { run } from "./run.mjs";

/** Installs what the package.json in this folder asks for. */
export async function installDependencies(folder = root) {
  const installed = join(folder, "node_modules", ".package-lock.json");
  const changed = (/** @type {string} */ path) => statSync(path).mtimeMs;
  if (existsSync(installed) && changed(installed) >= changed(join(folder, "package-lock.json")))
    return;
  // `npm pack --dry-run` passes its flag on to this npm, through the environment.
  await run("npm", ["install", "--include=dev", "--ignore-scripts", "--no-save", "--no-dry-run"], {
    cwd: folder,
  });
}
