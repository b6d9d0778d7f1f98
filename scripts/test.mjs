// `npm test`: builds, then runs every check. `npm test -- lint types` runs only those steps.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { findChromium, findFirefox, findWebKit } from "./browsers.mjs";
import { buildPackage, buildSite } from "./builds.mjs";
import { root } from "./paths.mjs";
import { pythonFor } from "./python.mjs";
import { main, run, ScriptError } from "./run.mjs";
import { installDependencies } from "./setup.mjs";
import { reportSizes } from "./sizes.mjs";
import { rustEnvironment, TARGET } from "./toolchain.mjs";

// Tests that call cargo need the same setting, or it compiles the crate again.
const CARGO_SETTINGS = { RUSTDOCFLAGS: "-Dwarnings", CARGO_INCREMENTAL: "0" };

/** @param {string} command */
async function cargo(command) {
  const env = { ...(await rustEnvironment()), ...CARGO_SETTINGS };
  await run("cargo", command.split(" "), { env });
}

/** @param {string} folder */
function nodeTests(folder) {
  const files = readdirSync(join(root, "tests", folder)).filter((file) =>
    /\.test\.m?js$/.test(file),
  );
  const paths = files.map((file) => join("tests", folder, file));
  const flags = ["--test", "--test-reporter=spec", "--test-concurrency=2"];
  return run(process.execPath, [...flags, ...paths], {
    env: { ...process.env, ...CARGO_SETTINGS },
  });
}

/** @type {Record<string, () => Promise<unknown>>} */
const STEPS = {
  async build() {
    await buildPackage();
    await reportSizes();
    await buildSite();
  },
  async lint() {
    await run("biome", ["check", "--error-on-warnings"]);
    for (const crate of [".", "fuzz", "tools/bindgen"]) {
      await cargo(`fmt --check --manifest-path ${crate}/Cargo.toml`);
    }
  },
  async types() {
    for (const project of [".", "www", "www/offline/worker"]) await run("tsc", ["-p", project]);
  },
  async clippy() {
    const wasm = `--target ${TARGET}`;
    const small = `${wasm} --no-default-features -F predictor,converter`;
    for (const flags of ["--all-targets", wasm, small]) {
      await cargo(`clippy -q --locked ${flags} -- -Dwarnings`);
    }
  },
  rust: () => cargo("test -q --locked"),
  rustdoc: () => cargo("doc -q --locked --no-deps"),
  async browsers() {
    console.log(await findChromium());
    console.log(findFirefox() ?? "Firefox is not installed, so its test is skipped.");
  },
  package: () => nodeTests("package"),
  async export() {
    // Installed here, so that test files that run side by side do not both do it.
    await pythonFor("tests");
    await nodeTests("export");
  },
  formats: () => nodeTests("formats"),
  installed: () => nodeTests("installed"),
  page: () => nodeTests("page"),
  async engines() {
    // A package of its own, so that nothing but this step downloads them.
    await installDependencies(join(root, "tests", "engines"));
    console.log(findWebKit() ?? "WebKitGTK is not installed, so its tests are skipped.");
    await pythonFor("tests");
    await nodeTests("engines");
  },
  git: () => nodeTests("git"),
};

/** `git` repeats the whole build in a clone, so it runs only when it is named. */
const USUAL_STEPS = Object.keys(STEPS).filter((name) => name !== "git");

/** These need no build. They run beside it, since each leaves a core idle for long stretches. */
const BESIDE_THE_BUILD = ["rust", "clippy", "rustdoc", "browsers"];

/**
 * Runs steps in turn, and gives the names of those that failed.
 * @param {string[]} names
 */
async function runSteps(names) {
  const failed = [];
  for (const name of names) {
    console.log(`\n== ${name}`);
    const started = performance.now();
    try {
      await STEPS[name]?.();
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      console.error(error.message);
      failed.push(name);
    }
    console.log(`== ${name} took ${Math.round((performance.now() - started) / 1000)} s`);
  }
  return failed;
}

await main(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : USUAL_STEPS;
  if (!names.every((name) => name in STEPS)) {
    throw new ScriptError(`The steps are ${Object.keys(STEPS).join(", ")}.`);
  }
  await installDependencies();
  const build = names.filter((name) => name === "build");
  const beside = names.filter((name) => BESIDE_THE_BUILD.includes(name));
  const rest = names.filter((name) => ![...build, ...beside].includes(name));
  const failed = (await Promise.all([runSteps(build), runSteps(beside)])).flat();
  if (!failed.includes("build")) failed.push(...(await runSteps(rest)));
  if (failed.length > 0) throw new ScriptError(`\nFailed: ${failed.join(", ")}.`);
  console.log(`\nPassed: ${names.join(", ")}.`);
});
