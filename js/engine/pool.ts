// Starts the coordinator and its helpers. All are children of the caller's thread, which is never
// blocked, so it hears when one of them fails while the others wait for it.

import workerSource from "embedded:worker";
import { isFailure, reasonOf } from "../errors.js";
import type { Build, Ready, Shared } from "../protocol.js";
import { findHost, type Host, workerFailure } from "./host.js";
import { lazyText } from "./lazy.js";
import { Thread } from "./thread.js";

/** src/num/parallel/pool.rs shares work between no more than this. */
const MAX_THREADS = 64;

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

/** Threads cannot work here. The message says why. */
class NoThreads extends Error {}

const REFUSED = "This device refused the shared memory that threads need.";

/** Rejects with a `Failure`, and then leaves no worker running. */
export async function startPool({ threads, workerUrl }: PoolSettings): Promise<Pool> {
  try {
    const host = await findHost(workerUrl ? { url: workerUrl } : { source: workerSource });
    const count = Math.min(threads ?? host.cores, MAX_THREADS);
    if (threads === 1) return await startAlone(host, "One thread was asked for.");
    if (host.noSharing) return await startAlone(host, host.noSharing);
    if (count === 1) return await startAlone(host, "This machine has one core.");
    const pool = await startTogether(host, count);
    return pool instanceof NoThreads ? await startAlone(host, pool.message) : pool;
  } catch (thrown) {
    throw isFailure(thrown) ? thrown : workerFailure(`could not start (${reasonOf(thrown)})`);
  }
}

/** The wasm is fetched while the worker boots. */
async function load(coordinator: Thread, build: Build, booted: Promise<void>): Promise<Ready> {
  const [wasm] = await Promise.all([lazyText(build), booted]);
  return coordinator.ask({ type: "load", build, embedded: wasm.default });
}

async function startAlone(host: Host, note: string): Promise<Pool> {
  const coordinator = new Thread(host);
  try {
    await load(coordinator, "single", coordinator.greet());
    return { coordinator, helpers: [], note };
  } catch (thrown) {
    coordinator.close();
    throw thrown;
  }
}

/** Tries, with two pages, whether one thread can use the memory that another has added. */
async function probeSharing(worker: Thread): Promise<void> {
  let memory: WebAssembly.Memory;
  try {
    memory = new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true });
    await worker.ask({ type: "openProbe", memory });
    memory.grow(1);
  } catch (thrown) {
    throw isFailure(thrown) ? thrown : new NoThreads(REFUSED);
  }
  if ((await worker.ask({ type: "probe" })).seesGrowth) return;
  throw new NoThreads(
    "In this version of the JavaScript engine, threads crash when their shared memory grows (WebKit bug 303387). A later version mends it.",
  );
}

/** Gives the pool, or the reason to make do with one thread. */
async function startTogether(host: Host, count: number): Promise<Pool | NoThreads> {
  const coordinator = new Thread(host);
  const helpers: Thread[] = [];
  const probed = coordinator.greet().then(() => probeSharing(coordinator));
  const loading = load(coordinator, "threads", probed);
  // Helpers boot while the coordinator compiles, and do not hold up its own boot.
  const enlist = async () => {
    await probed;
    const helper = new Thread(host);
    helpers.push(helper);
    await helper.greet();
    await helper.ask({ type: "help", shared: (await loading).shared as Shared });
  };
  try {
    await Promise.all([loading, ...Array.from({ length: count - 1 }, enlist)]);
    await coordinator.ask({ type: "startPool", threads: count });
    return { coordinator, helpers };
  } catch {
    // If the coordinator failed too, the fault is not one of further threads.
    return await loading
      .then(
        () => new NoThreads("The workers for further threads did not start."),
        (thrown) => {
          if (thrown instanceof NoThreads) return thrown;
          if (isFailure(thrown) && thrown.code === "outOfMemory") return new NoThreads(REFUSED);
          throw thrown;
        },
      )
      .finally(() => {
        for (const thread of [coordinator, ...helpers]) thread.close();
      });
  }
}
