// The script of every worker. The first loads the wasm and serves calls; the others join its pool.

import { compile, loadFailure } from "../compile.js";
import { type Failure, isFailure } from "../errors.js";
import type { Command, FromWorker, Id, Ready, StartupStep } from "../protocol.js";
import { crashFailure, instantiate, rust } from "./bindings.js";
import { CANCELLED, Call } from "./call.js";
import { probeGrowth, reducedMaximum, sharedMemory } from "./memory.js";
import { operations } from "./operations.js";
import { keep, release } from "./store.js";

/** In Node, js/engine/host.ts supplies the port. */
const port =
  (globalThis as { parentPort?: MessagePort }).parentPort ?? (self as unknown as MessagePort);
const calls = new Map<Id, Call>();
let seesGrowth: () => boolean;

function post(message: FromWorker, transfer: ArrayBuffer[] = []): void {
  port.postMessage(message, transfer);
}

const ready = (details?: Omit<Ready, "type">) => post({ type: "ready", ...details });

/** Holds a lock for as long as this worker lives. Resolves with whether it could. */
function holdLock(name: string): Promise<boolean> {
  return new Promise<boolean>((resolve, reject) => {
    const forEver = () => new Promise(() => resolve(true));
    navigator.locks.request(name, forEver).catch(reject);
  }).catch(() => false);
}

/** Runs a step of loading wasm, and names the cause if it fails. */
async function loading<T>(step: () => T): Promise<Awaited<T>> {
  try {
    return await step();
  } catch (thrown) {
    throw loadFailure(thrown);
  }
}

function withMemoryLimit(failure: Failure): Failure {
  if (failure.code !== "outOfMemory" || !reducedMaximum) return failure;
  const limit = `This device lets threads share only ${reducedMaximum / 2 ** 20} MiB. With configure({ threads: 1 }) it may allow more.`;
  return { ...failure, message: `${failure.message} ${limit}` };
}

/** The buffers of the typed arrays in a result, which move to the caller without a copy. */
function buffersIn(value: unknown, depth = 2): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  if (depth === 0 || Array.isArray(value) || typeof value !== "object" || !value) return [];
  return Object.values(value).flatMap((field) => buffersIn(field, depth - 1));
}

async function serve(id: Id, name: string, args: unknown): Promise<void> {
  const call = new Call(id, post);
  calls.set(id, call);
  try {
    const value = await operations[name as keyof typeof operations](args as never, call);
    call.flush();
    post({ type: "result", id, value }, buffersIn(value));
  } catch (thrown) {
    if (isFailure(thrown)) post({ type: "refused", id, failure: withMemoryLimit(thrown) });
    else if (thrown !== CANCELLED) throw thrown;
  }
  calls.delete(id);
  call.cancel();
  call.freeAll();
}

async function handle(message: StartupStep | Command): Promise<void> {
  switch (message.type) {
    case "greet":
      if (message.buildId !== BUILD_ID) {
        throw {
          code: "workerFailed",
          message:
            "The script at `workerUrl` is from another version of tabfit. Copy tabfit/worker.js again.",
          option: "workerUrl",
        } satisfies Failure;
      }
      return ready({ locked: message.lock !== undefined && (await holdLock(message.lock)) });
    case "openProbe":
      seesGrowth = await loading(() => probeGrowth(message.memory));
      return ready();
    case "probe":
      return ready({ seesGrowth: seesGrowth() });
    case "load": {
      const module = await loading(() => compile(message.embedded));
      const shared =
        message.build === "threads" ? { module, memory: await loading(sharedMemory) } : undefined;
      await loading(() => instantiate(message.build, shared ?? { module }));
      return ready({ shared });
    }
    case "help":
      await loading(() => instantiate("threads", message.shared));
      ready();
      return rust.joinPool();
    case "startPool":
      rust.startPool(message.threads);
      return ready();
    case "call":
      return serve(message.id, message.name, message.args);
    case "input":
      return calls.get(message.id)?.receive(message.chunk);
    case "cancel":
      return calls.get(message.id)?.cancel();
    case "stop":
      return calls.get(message.id)?.stop();
    case "model":
      return keep(message.id, message.bytes);
    case "release":
      return release(message.id);
  }
}

port.addEventListener("message", ({ data }) => {
  handle(data).catch((thrown) => {
    const failure = isFailure(thrown) ? thrown : crashFailure(thrown);
    post({ type: "failed", failure: withMemoryLimit(failure) });
  });
});
