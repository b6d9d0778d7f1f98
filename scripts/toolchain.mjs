// Finds or installs a Rust that can build both threaded and plain WebAssembly.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache } from "./paths.mjs";
import { output, run, ScriptError } from "./run.mjs";

export const TARGET = "wasm32-unknown-unknown";
const VERSION = "1.96.0";

/** @param {NodeJS.ProcessEnv} env */
function isComplete(env) {
  const sysroot = output("rustc", ["--print", "sysroot"], { env });
  return (
    sysroot !== undefined &&
    output("rustc", ["--version"], { env })?.startsWith(`rustc ${VERSION}`) &&
    [TARGET, "src"].every((part) => existsSync(join(sysroot, "lib", "rustlib", part)))
  );
}

const prefix = join(cache, "rust");
const fromRustup = { ...process.env, RUSTUP_TOOLCHAIN: VERSION, RUSTUP_AUTO_INSTALL: "0" };
const fromConda = { ...process.env, PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter) };

/**
 * The environment in which `cargo` is the project's Rust. The version is pinned because the
 * threaded build uses unstable flags. The user's default toolchain is left as it is.
 * @returns {Promise<NodeJS.ProcessEnv>}
 */
export async function rustEnvironment() {
  const found = [fromConda, fromRustup].find(isComplete);
  if (found) return found;

  console.error(`Installing Rust ${VERSION} with the WebAssembly target...`);
  const parts = ["--target", TARGET, "--component", "rust-src,clippy,rustfmt"];
  output("rustup", [
    "toolchain",
    "install",
    VERSION,
    "--no-self-update",
    "--profile",
    "minimal",
    ...parts,
  ]);
  if (isComplete(fromRustup)) return fromRustup;

  if (output("micromamba", ["--version"])) {
    const packages = ["rust", `rust-std-${TARGET}`, "rust-src"].map((name) => `${name}=${VERSION}`);
    await run("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages]);
    if (isComplete(fromConda)) return fromConda;
  }
  throw new ScriptError(
    `Building tabfit needs Rust ${VERSION}: install rustup or micromamba, with network access, and run this again.`,
  );
}
