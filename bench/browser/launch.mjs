// Runs one job in a browser, with no debugger attached that could change how it compiles wasm.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { findChromium, findFirefox } from "../../scripts/browsers.mjs";
import { dist, root } from "../../scripts/paths.mjs";
import { ScriptError } from "../../scripts/run.mjs";
import { serve } from "../../scripts/serve.mjs";
import { TIMEOUT_MS } from "../processes.mjs";

const BROWSERS = {
  Chromium: {
    find: findChromium,
    /** @param {string} profile */
    flags: (profile) => [
      "--no-sandbox",
      "--disable-background-networking",
      `--user-data-dir=${profile}`,
    ],
  },
  Firefox: {
    find: findFirefox,
    /** @param {string} profile */
    flags: (profile) => ["--no-remote", "--profile", profile],
  },
};

/**
 * @param {keyof typeof BROWSERS} name
 * @param {keyof typeof import("../jobs.mjs").JOBS} job
 * @param {import("../jobs.mjs").Request} request
 * @returns {Promise<import("../runner.mjs").Result>}
 */
export async function inBrowser(name, job, request) {
  const program = await BROWSERS[name].find();
  if (!program) throw new ScriptError(`This row needs ${name}.`);
  const folder = await mkdtemp(join(tmpdir(), "tabfit-bench-"));
  const profile = join(folder, "profile");
  await mkdir(profile);
  const links = { dist, bench: join(root, "bench"), data: request.data.folder };
  for (const [link, target] of Object.entries(links)) {
    await symlink(target, join(folder, link), "junction");
  }
  const site = await serve(folder);
  const listener = createServer();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());

  const order = JSON.stringify({ job, request, inbox: `http://127.0.0.1:${port}/` });
  const url = `${site.url}bench/browser/index.html#${encodeURIComponent(order)}`;
  const words = ["--headless", ...BROWSERS[name].flags(profile), url];
  const browser = spawn(program, words, { stdio: "ignore", timeout: TIMEOUT_MS });
  const ended = once(browser, "exit");
  try {
    /** @type {any} */
    const result = await Promise.race([
      once(listener, "request").then(([posted]) => json(posted)),
      ended.then(() => ({ error: "The browser ended without a result." })),
    ]);
    if (result.error) throw new ScriptError(`${job} failed in ${name}: ${result.error}`);
    return result;
  } finally {
    browser.kill();
    await ended;
    listener.close().closeAllConnections();
    await site.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
