// Runs a function against a newly imported package, in Node or Chromium and on either wasm build.
// The function travels as text, so it can use only its arguments and the host's globals.

import { execFile } from "node:child_process";
import { after } from "node:test";
import { promisify } from "node:util";
import { root } from "../../../scripts/paths.mjs";
import { serve } from "../../../scripts/serve.mjs";
import { launchChromium } from "../../support/chromium.js";

/** Only turns a hang into a failure. */
const PATIENCE = 90_000;

const program = (base, threads, scenario, input) => `(async () => {
  const tabfit = await import("${base}dist/index.js");
  const tools = await import("${base}tests/package/support/tools.js");
  tabfit.configure({ threads: ${threads} });
  return (${scenario})({ ...tabfit, ...tools }, ${JSON.stringify(input)});
})()`;

async function inNode(threads, scenario, input) {
  const base = new URL("../../../", import.meta.url);
  const script = `process.stdout.write(JSON.stringify(await ${program(base, threads, scenario, input)}))`;
  const flags = ["--expose-gc", "--input-type=module", "--eval", script];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { timeout: PATIENCE });
  return JSON.parse(stdout);
}

let browser;
after(async () => (await browser)?.close());

/** One thread comes about as it does on real sites: by a page without the isolation headers. */
async function inChromium(threads, scenario, input) {
  browser ??= launchChromium({ args: ["--js-flags=--expose-gc"] });
  const server = await serve(root, threads > 1 ? {} : { headers: {} });
  const page = await (await browser).newPage();
  const watchdog = setTimeout(() => page.close(), PATIENCE);
  try {
    await page.goto(`${server.url}tests/package/support/blank.html`);
    return JSON.parse(
      await page.evaluate(`${program("/", 2, scenario, input)}.then(JSON.stringify)`),
    );
  } finally {
    clearTimeout(watchdog);
    await page.close();
    await server.close();
  }
}

export const HOSTS = Object.entries({ Node: inNode, Chromium: inChromium }).flatMap(([name, run]) =>
  [2, 1].map((threads) => ({
    name: `${name}, ${threads > 1 ? "threaded" : "one-thread"} build`,
    threads,
    run: (scenario, input) => run(threads, scenario, input),
  })),
);
