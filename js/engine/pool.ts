// Starts the coordinator and its helpers. All are children of the caller's thread, which is never
// blocked, so it hears when one of them fails while the others wait for it.

import { isFailure, reasonOf } from "../errors.js";
import type { Build } from "../protocol.js";
import { findHost, type Host, workerFailure } from "./host.js";
import { Thread } from "./thread.js";

export interface PoolSettings {
  threads?: number | undefined;
  workerUrl?: string | undefined;
}

export interface Pool {
  coordinator: Thread;
  helpers: Thread[];
  /** Why there are no helpers. */
  note?: string | undefined;
}

/** Rejects with a `Failure`, and then leaves no worker running. */
export async function startPool({ threads, workerUrl }: PoolSettings): Promise<Pool> {
  try {
    const host = await findHost(workerUrl);
    if (host.noSharing) return await start(host, "single", 1, host.noSharing);
    const count = threads ?? host.cores;
    const why = threads ? "One thread was asked for." : "This machine has one core.";
    return await start(host, "threads", count, count === 1 ? why : undefined).catch((thrown) => {
      if (!isFailure(thrown) || thrown.code !== "outOfMemory") throw thrown;
      return start(host, "single", 1, "This device refused the shared memory that threads need.");
    });
  } catch (thrown) {
    throw isFailure(thrown) ? thrown : workerFailure(`could not start (${reasonOf(thrown)})`);
  }
}

async function start(host: Host, build: Build, count: number, note?: string): Promise<Pool> {
  const coordinator = new Thread(host);
  const helpers: Thread[] = [];
  const wasm = build === "threads" ? import("embedded:threads") : import("embedded:single");
  const loading = Promise.all([wasm, coordinator.greet()]).then(([wasm]) =>
    coordinator.ask({ type: "load", build, wasm: wasm.default }),
  );
  // Helpers boot while the coordinator compiles.
  const enlist = async () => {
    const helper = new Thread(host);
    helpers.push(helper);
    await helper.greet();
    const { shared } = await loading;
    if (shared) await helper.ask({ type: "help", shared });
  };
  const enlisting = Promise.all(Array.from({ length: count - 1 }, enlist)).then(
    () => true,
    () => false,
  );
  const closeAll = () => {
    for (const thread of [coordinator, ...helpers]) thread.close();
  };
  try {
    await loading;
    if (await enlisting) {
      await coordinator.ask({ type: "startPool", threads: count });
      return { coordinator, helpers, note };
    }
  } catch (thrown) {
    closeAll();
    throw thrown;
  }
  // A helper that failed halfway may hold a lock in the shared memory, so start afresh.
  closeAll();
  return start(host, build, 1, "The workers for further threads did not start.");
}
