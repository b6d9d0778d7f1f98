// Compiles the crate to WebAssembly and writes its JavaScript glue.

import { join } from "node:path";
import { cache, generated, root } from "./paths.mjs";
import { run } from "./run.mjs";
import { TARGET } from "./toolchain.mjs";

const COMMON = ["-Ctarget-feature=+simd128", "-Clink-arg=--max-memory=4294967296"];

// Without the link arguments the build succeeds, and its memory is silently not shared.
const SHARED_MEMORY = [
  "-Ctarget-feature=+atomics,+bulk-memory",
  "-Clink-arg=--shared-memory",
  "-Clink-arg=--import-memory",
  ...["__wasm_init_tls", "__tls_size", "__tls_align", "__tls_base"].map(
    (symbol) => `-Clink-arg=--export=${symbol}`,
  ),
];

/** Keeps the builder's folders out of panic messages. */
const TRIM_PATHS = ["-Ztrim-paths", '--config=profile.release.trim-paths="all"'];

/** The predictor gives up panic messages, the standard library's larger algorithms and some inlining. */
const SMALL = [
  '--config=profile.release.opt-level="s"',
  '--config=profile.release.panic="immediate-abort"',
  "-Zpanic-immediate-abort",
  "-Zbuild-std=std,panic_abort",
  "-Zbuild-std-features=optimize_for_size",
  "--",
  "-Cllvm-args=-inlinehint-threshold=120",
];

/** The three builds of the one crate. */
const BUILDS = {
  threads: {
    rustflags: [...COMMON, ...SHARED_MEMORY],
    cargo: ["--features=trainer,threads", "-Zbuild-std=std,panic_abort"],
    release: TRIM_PATHS,
  },
  single: { rustflags: COMMON, cargo: ["--features=trainer"], release: TRIM_PATHS },
  predictor: { rustflags: COMMON, cargo: [], release: SMALL },
};

/** @typedef {keyof typeof BUILDS} Build */

export const ALL_BUILDS = /** @type {Build[]} */ (Object.keys(BUILDS));

/**
 * Writes js/generated/BUILD/bindings.js, with its types and its wasm, for each build.
 * @param {Build[]} builds
 * @param {{ env: NodeJS.ProcessEnv, quick: boolean }} options
 */
export async function compileWasm(builds, { env, quick }) {
  console.error(
    `Compiling WebAssembly (${builds.join(", ")}). The first time takes a few minutes.`,
  );
  const bindgen = buildBindgen(env);
  // Side by side, because each ends in a long step that uses one core.
  await Promise.all([bindgen, ...builds.map((build) => buildWasm(build, { env, bindgen, quick }))]);
}

/**
 * Builds the tool that writes the glue, and gives its path.
 * @param {NodeJS.ProcessEnv} env
 */
async function buildBindgen(env) {
  const folder = join(cache, "bindgen");
  const manifest = join(root, "tools", "bindgen", "Cargo.toml");
  await run(
    "cargo",
    ["build", "-q", "--locked", "--manifest-path", manifest, "--target-dir", folder],
    { env },
  );
  return join(folder, "debug", "bindgen");
}

/**
 * @param {Build} build
 * @param {{ env: NodeJS.ProcessEnv, bindgen: Promise<string>, quick: boolean }} tools
 */
async function buildWasm(build, { env, bindgen, quick }) {
  const { rustflags, cargo, release } = BUILDS[build];
  const profile = quick ? "quick" : "release";
  const folder = join(cache, "wasm", build);
  const library = ["--lib", "--crate-type=cdylib", "--no-default-features", "--locked"];
  const output = [`--target=${TARGET}`, `--profile=${profile}`, `--target-dir=${folder}`];
  await run(
    "cargo",
    ["rustc", "-q", ...library, ...output, ...cargo, ...(quick ? [] : release)],
    // RUSTC_BOOTSTRAP lets the stable compiler rebuild the standard library with atomics.
    { env: { ...env, RUSTC_BOOTSTRAP: "1", RUSTFLAGS: rustflags.join(" ") } },
  );
  const wasm = join(folder, TARGET, profile, "tabfit.wasm");
  await run(await bindgen, [wasm, join(generated, build), ...(quick ? ["--keep-names"] : [])]);
}
