// Compiles the crate to WebAssembly and writes its JavaScript glue.

import { cpSync, existsSync } from "node:fs";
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

/**
 * Inlining up to this cost. LLVM would also inline any function that has one caller. The giants that
 * this makes pack worse, and an engine spends much of a user's first call optimising them. The bonus
 * that does it has no flag, so LLVM's other costs and limits are multiplied by 20, which shrinks it.
 * @param {number} threshold
 */
function inlining(threshold) {
  const costs = {
    "inline-threshold": threshold,
    "inline-instr-cost": 5,
    "inline-call-penalty": 25,
    "inlinehint-threshold": 325,
    "inlinecold-threshold": 45,
    "inline-cold-callsite-threshold": 45,
  };
  return Object.entries(costs).map(([name, cost]) => `-Cllvm-args=-${name}=${20 * cost}`);
}

/**
 * For speed, with little inlining and no unrolling, which engines do themselves. That runs as fast
 * as level 3, and is a sixth smaller.
 */
const FOR_SPEED = [
  "-Copt-level=2",
  ...inlining(50),
  "-Cllvm-args=-unroll-runtime=false",
  "-Cllvm-args=-unroll-allow-partial=false",
  "-Cllvm-args=-unroll-allow-peeling=false",
  "-Zlocation-detail=file,line",
];

const OWN_STD = "-Zbuild-std=std,panic_abort";

/** The small builds have no hook that would show a panic's message, so they carry none. */
const FOR_SIZE = [
  OWN_STD,
  "-Zbuild-std-features=optimize_for_size",
  "-Zpanic-immediate-abort",
  '--config=profile.small.panic="immediate-abort"',
  "--",
  ...inlining(5),
];

/** The builds of the one crate. Shared memory needs a standard library built with atomics. */
const BUILDS = {
  threads: {
    rustflags: [...COMMON, ...SHARED_MEMORY],
    profile: "release",
    cargo: ["--features=trainer,threads", OWN_STD, "--", ...FOR_SPEED],
  },
  single: {
    rustflags: COMMON,
    profile: "release",
    cargo: ["--features=trainer", "--", ...FOR_SPEED],
  },
  predictor: { rustflags: COMMON, profile: "small", cargo: ["--features=predictor", ...FOR_SIZE] },
  converter: { rustflags: COMMON, profile: "small", cargo: ["--features=converter", ...FOR_SIZE] },
};

/** A panic names its file and line, but not the folders of whoever built it. */
const TRIM_PATHS = ["-Ztrim-paths", '--config=profile.release.trim-paths="all"'];

/**
 * `profile` is `release` with the names of functions. `quick` has them too, and rebuilds far sooner.
 * @typedef {"release" | "profile" | "quick"} Mode
 */

/** @typedef {keyof typeof BUILDS} Build */

export const ALL_BUILDS = /** @type {Build[]} */ (Object.keys(BUILDS));

/**
 * Writes js/generated/BUILD/bindings.js, with its types and its wasm, for each build.
 * @param {Build[]} builds
 * @param {{ env: NodeJS.ProcessEnv, mode: Mode }} options
 */
export async function compileWasm(builds, { env, mode }) {
  console.error(
    `Compiling WebAssembly (${builds.join(", ")}). The first time takes a few minutes.`,
  );
  const bindgen = buildBindgen(env);
  // Side by side, because each ends in a long step that uses one core.
  /** @type {Partial<Record<Build, Promise<void>>>} */
  const started = {};
  for (const build of builds) {
    const ready = build === "converter" ? started.predictor?.then(shareLibraries) : undefined;
    started[build] = Promise.resolve(ready).then(() => buildWasm(build, { env, bindgen, mode }));
  }
  await Promise.all([bindgen, ...Object.values(started)]);
}

/** Cargo locks a folder, so each build has its own. */
const folderOf = (/** @type {Build} */ build) => join(cache, "wasm", build);

/** The two small builds have the same libraries, which take longer to compile than the crate. */
function shareLibraries() {
  const [from, to] = [folderOf("predictor"), folderOf("converter")];
  if (!existsSync(to)) cpSync(from, to, { recursive: true, preserveTimestamps: true });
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
 * @param {{ env: NodeJS.ProcessEnv, bindgen: Promise<string>, mode: Mode }} tools
 */
async function buildWasm(build, { env, bindgen, mode }) {
  const { rustflags, cargo } = BUILDS[build];
  const profile = mode === "quick" ? "quick" : BUILDS[build].profile;
  const folder = folderOf(build);
  const library = ["--lib", "--crate-type=cdylib", "--no-default-features", ...cargo];
  const output = [`--target=${TARGET}`, `--profile=${profile}`, `--target-dir=${folder}`];
  await run(
    "cargo",
    ["rustc", "-q", "--locked", ...output, ...TRIM_PATHS, ...library],
    // RUSTC_BOOTSTRAP lets the stable compiler take the -Z flags.
    { env: { ...env, RUSTC_BOOTSTRAP: "1", RUSTFLAGS: rustflags.join(" ") } },
  );
  const wasm = join(folder, TARGET, profile, "tabfit.wasm");
  const names = mode === "release" ? [] : ["--keep-names"];
  await run(await bindgen, [wasm, join(generated, build), ...names]);
}
