import { Engine } from "../engine/engine.js";
import type { PoolSettings } from "../engine/pool.js";
import { TabfitError } from "../errors.js";
import type { RuntimeInfo, RuntimeSettings } from "../types.js";
import { checked, invalidOption } from "./options.js";

let settings: PoolSettings = {};
let engine: Engine | undefined;

/**
 * The running engine. One is started at the first call, and again after a failure.
 * @internal
 */
export function currentEngine(): Engine {
  if (!engine || engine.failure) engine = new Engine(settings);
  return engine;
}

/** @internal */
export const workerUrl = () => settings.workerUrl;

/** Sets how the engine starts. Call it before anything else. */
export function configure(changes: RuntimeSettings): void {
  const { threads = settings.threads, workerUrl = settings.workerUrl } = checked(changes, [
    "threads",
    "workerUrl",
  ]);
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1)) {
    throw invalidOption("threads", "a whole number from 1", threads);
  }
  if (workerUrl !== undefined && typeof workerUrl !== "string" && !(workerUrl instanceof URL)) {
    throw invalidOption("workerUrl", "a URL or a string", workerUrl);
  }
  const next = { threads, workerUrl: workerUrl?.toString() };
  const differs = next.threads !== settings.threads || next.workerUrl !== settings.workerUrl;
  if (differs && engine && !engine.failure) {
    const message = "tabfit has already started. Call `configure` before any other function.";
    throw new TabfitError({ code: "alreadyStarted", message });
  }
  settings = next;
}

/** Starts the engine if need be, and says how it runs. */
export async function runtimeInfo(): Promise<RuntimeInfo> {
  const engine = currentEngine();
  const { threads, memory } = await engine.call("runtime", undefined);
  const note = engine.pool?.note;
  return { threads, simd: true, memory, ...(note && { note }) };
}
