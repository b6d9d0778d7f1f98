// What `npm start`, `npm test` and `npm run build` build.

import { run } from "./run.mjs";
import { writeOptions } from "./schema.mjs";
import { rustEnvironment } from "./toolchain.mjs";
import { ALL_BUILDS, compileWasm } from "./wasm.mjs";

/**
 * Writes dist/. Wasm builds that are not named are taken from js/generated/ as they are.
 * @param {{ builds?: import("./wasm.mjs").Build[], mode?: import("./wasm.mjs").Mode }} [options]
 */
export async function buildPackage({ builds = ALL_BUILDS, mode = "release" } = {}) {
  if (builds.length > 0) await compileWasm(builds, { env: await rustEnvironment(), mode });
  const trainer = builds.find((build) => build === "threads" || build === "single");
  if (trainer) await writeOptions(trainer);

  // Imported late, because a fresh clone has no esbuild when the script starts.
  const { bundle, writeDeclarations } = await import("./bundle.mjs");
  await bundle();
  await writeDeclarations();
}

/** Writes site/, from the package in dist/. */
export function buildSite() {
  return run("webpack", []);
}
