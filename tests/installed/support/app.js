// An app outside the checkout that has installed the package.

import { execFile } from "node:child_process";
import { cp, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { root } from "../../../scripts/paths.mjs";

/** Runs a program in a folder, and gives what it printed. The limit turns a hang into a failure. */
export async function runIn(cwd, program, args, timeout = 180_000) {
  const result = promisify(execFile)(program, args, { cwd, timeout });
  const { stdout } = await result.catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

/** A copy of tests/installed/app, which is removed when the file's tests end. */
export async function emptyApp() {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "tabfit-app-")));
  after(() => rm(folder, { recursive: true, force: true }));
  await cp(join(root, "tests/installed/app"), folder, { recursive: true });
  await writeFile(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  return folder;
}

/** That app, with the packed tarball installed. */
export async function installedApp() {
  const folder = await emptyApp();
  const packed = await runIn(root, "npm", [
    "pack",
    "--ignore-scripts",
    "--pack-destination",
    folder,
  ]);
  const tarball = join(folder, packed.split("\n").at(-1));
  await runIn(folder, "npm", ["install", "--offline", "--no-audit", tarball]);
  return { folder, tarball };
}
