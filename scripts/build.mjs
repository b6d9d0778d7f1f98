// Builds the package into dist/.
//
//   node scripts/build.mjs                  everything, as released
//   node scripts/build.mjs --quick threads  only the named wasm builds, without slow optimisation
//   node scripts/build.mjs --quick          only the JavaScript
//
// A quick build reuses what js/generated/ holds of the other wasm builds.

import { parseArgs } from "node:util";
import { main } from "./run.mjs";
import { writeOptions } from "./schema.mjs";
import { installDependencies } from "./setup.mjs";
import { rustEnvironment } from "./toolchain.mjs";
import { BUILDS, buildBindgen, buildWasm } from "./wasm.mjs";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean" } },
  allowPositionals: true,
});
const quick = values.quick ?? false;
const builds = /** @type {import("./wasm.mjs").Build[]} */ (quick ? positionals : Object.keys(BUILDS));

await main(async () => {
  if (!quick) await installDependencies();
  if (builds.length > 0) {
    const env = await rustEnvironment();
    console.error(`Compiling WebAssembly (${builds.join(", ")}). The first time takes a few minutes.`);
    const bindgen = buildBindgen(env);
    await Promise.all([bindgen, ...builds.map((build) => buildWasm(build, { env, bindgen, quick }))]);
    const trainer = builds.find((build) => build !== "predictor");
    if (trainer) await writeOptions(trainer);
  }
  const { bundle, writeDeclarations } = await import("./bundle.mjs");
  await bundle();
  await writeDeclarations();
});
