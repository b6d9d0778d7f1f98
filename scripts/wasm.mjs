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

const FOR_SIZE = [
  "--cfg=for_size",
  // The link unrolls and vectorises the loops of marked functions only if this has rotated them.
  "-Cllvm-args=-enable-loop-header-duplication",
  // A panic keeps its message but not its place, which also keeps the builder's folders out.
  "-Zlocation-detail=none",
  // `{:?}` writes nothing, so it is for tests alone.
  "-Zfmt-debug=none",
];

const OWN_STD = "-Zbuild-std=std,panic_abort";

/** These give up panic messages and the standard library's larger algorithms. */
const SMALLEST = [
  '--config=profile.wasm.opt-level="s"',
  OWN_STD,
  '--config=profile.wasm.panic="immediate-abort"',
  "-Zpanic-immediate-abort",
  "-Zbuild-std-features=optimize_for_size",
];

/** The three builds of the one crate, and what unpacks them. Those in one folder share its work. */
const BUILDS = {
  threads: {
    rustflags: [...COMMON, ...SHARED_MEMORY],
    folder: "threads",
    cargo: ["-plink", "--features=trainer,threads", OWN_STD],
  },
  single: { rustflags: COMMON, folder: "single", cargo: ["-plink", "--features=trainer"] },
  predictor: { rustflags: COMMON, folder: "smallest", cargo: ["-plink", ...SMALLEST] },
  unpacker: { rustflags: COMMON, folder: "smallest", cargo: ["-punpack", ...SMALLEST] },
};

/**
 * `release` is for size, but for marked functions. `profile` is the same with the names of
 * functions. `quick` has the names too, and is all for speed, which rebuilds far sooner.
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
  await Promise.all([bindgen, ...builds.map((build) => buildWasm(build, { env, bindgen, mode }))]);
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
  const quick = mode === "quick";
  const profile = quick ? "quick" : "wasm";
  const folder = join(cache, "wasm", BUILDS[build].folder);
  const output = [`--target=${TARGET}`, `--profile=${profile}`, `--target-dir=${folder}`];
  const RUSTFLAGS = [...rustflags, ...(quick ? [] : FOR_SIZE)].join(" ");
  await run(
    "cargo",
    ["build", "-q", "--locked", ...output, ...cargo],
    // RUSTC_BOOTSTRAP lets the stable compiler rebuild the standard library, and mark functions.
    { env: { ...env, RUSTC_BOOTSTRAP: "1", RUSTFLAGS } },
  );
  const wasm = join(folder, TARGET, profile, build === "unpacker" ? "unpack.wasm" : "link.wasm");
  const names = mode === "release" ? [] : ["--keep-names"];
  await run(await bindgen, [wasm, join(generated, build), ...names]);
}
