// Every thread count, both wasm builds and the native build save the same bytes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { before, test } from "node:test";
import { root } from "../../scripts/paths.mjs";
import { rustEnvironment } from "../../scripts/toolchain.mjs";
import { HOSTS } from "./support/hosts.js";
import { runs } from "./support/runs.js";

const native = {};

before(async () => {
  const build = ["build", "-q", "--locked", "--example=native", "--message-format=json"];
  const env = await rustEnvironment();
  const messages = execFileSync("cargo", build, { cwd: root, env, encoding: "utf8" });
  const { executable } = JSON.parse(messages.trim().split("\n").at(-2));

  const folder = mkdtempSync(join(tmpdir(), "tabfit-"));
  for (const { text, options } of runs()) {
    writeFileSync(join(folder, "data"), text);
    const json = JSON.stringify(options);
    const saved = execFileSync(executable, [join(folder, "data"), json], { maxBuffer: 1e9 });
    native[json] = createHash("sha256").update(saved).digest("hex");
  }
  rmSync(folder, { recursive: true });
});

async function trainAll(t, threads) {
  t.configure({ threads });
  const digests = {};
  for (const { text, options } of t.runs()) {
    digests[JSON.stringify(options)] = await t.sha256(await (await t.train(text, options)).save());
  }
  return { digests, ...(await t.runtimeInfo()) };
}

for (const host of HOSTS) {
  for (const threads of host.threads > 1 ? [2, 5] : [1]) {
    test(`${host.name}, ${threads} thread(s), equals the native build`, async () => {
      const seen = await host.run(trainAll, threads);
      assert.equal(seen.threads, threads);
      assert.deepEqual(seen.digests, native);
    });
  }
}
