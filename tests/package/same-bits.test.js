// Every thread count, both wasm builds and the native build save the same bytes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { before, test } from "node:test";
import { optionSchema } from "tabfit";
import { root } from "../../scripts/paths.mjs";
import { rustEnvironment } from "../../scripts/toolchain.mjs";
import { HOSTS } from "./support/hosts.js";
import { matrixRuns, runs } from "./support/runs.js";

const native = [];

/** The paths of the native examples, by name. */
async function buildExamples() {
  const build = ["build", "-q", "--locked", "--examples", "--message-format=json"];
  const env = await rustEnvironment();
  const printed = execFileSync("cargo", build, { cwd: root, env, encoding: "utf8" });
  const messages = printed
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const programs = messages.filter(({ executable }) => executable);
  return Object.fromEntries(programs.map(({ target, executable }) => [target.name, executable]));
}

function asJson({ dense, cols, labels }) {
  const precision = dense instanceof Float32Array ? "singles" : "doubles";
  return JSON.stringify({ [precision]: [...dense], cols, labels: [...labels] });
}

before(async () => {
  const examples = await buildExamples();
  const folder = mkdtempSync(join(tmpdir(), "tabfit-"));
  const file = join(folder, "data");
  for (const { text, matrix, options } of [...runs(), ...matrixRuns()]) {
    writeFileSync(file, text ?? asJson(matrix));
    const program = matrix ? examples.matrix : examples.native;
    const saved = execFileSync(program, [file, JSON.stringify(options)], { maxBuffer: 1e9 });
    native.push({ options, digest: createHash("sha256").update(saved).digest("hex") });
  }
  rmSync(folder, { recursive: true });
});

async function trainAll(t, threads) {
  t.configure({ threads });
  const digests = [];
  for (const { text, matrix, options } of [...t.runs(), ...t.matrixRuns()]) {
    const model = await t.train(text ?? matrix, options);
    digests.push({ options, digest: await t.sha256(await model.save()) });
  }
  return { digests, ...(await t.runtimeInfo()) };
}

test("the runs reach every algorithm and every loss", () => {
  for (const option of ["algorithm", "loss"]) {
    const { choices } = optionSchema.train.find(({ name }) => name === option);
    const reached = new Set(runs().flatMap(({ options }) => options[option] ?? []));
    assert.deepEqual(reached, new Set(choices.map(({ value }) => value)));
  }
});

for (const host of HOSTS) {
  for (const threads of host.threads > 1 ? [2, 5] : [1]) {
    test(`${host.name}, ${threads} thread(s), equals the native build`, async () => {
      const seen = await host.run(trainAll, threads);
      assert.equal(seen.threads, threads);
      assert.deepEqual(seen.digests, native);
    });
  }
}
