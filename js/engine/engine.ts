import { type Failure, TabfitError } from "../errors.js";
import type { Chunk, Command, Id, Reply } from "../protocol.js";
import type { Operations } from "../worker/operations.js";
import { type Pool, type PoolSettings, startPool } from "./pool.js";

/** Chunks on their way at once: enough to keep the worker busy. */
const CHUNKS_AHEAD = 3;
/** Parsed models that the worker keeps. Others are sent again when they are next used. */
const CACHED_MODELS = 8;

let lastId = 0;
export const newId = (): Id => ++lastId;

/** A model as the caller's thread keeps it, so that it outlives any worker. */
export interface ModelFile {
  id: Id;
  bytes: Uint8Array<ArrayBuffer>;
}

/** A call's input. It may fill the buffers in `spare` rather than make new ones. */
export type Input = (spare: ArrayBuffer[]) => AsyncIterable<Chunk> | Iterable<Chunk>;

export interface CallOptions {
  input?: Input;
  onProgress?: ((event: never) => void) | undefined;
  signal?: AbortSignal | undefined;
  stop?: AbortSignal | undefined;
}

interface PendingCall {
  hear(reply: Reply): void;
  reject(reason: unknown): void;
}

/** The workers, from the caller's side. After any failure it is dead, and a new one is made. */
export class Engine {
  failure?: Failure;
  pool?: Pool;
  readonly #calls = new Map<Id, PendingCall>();
  /** The least recently used first. */
  readonly #models = new Set<Id>();
  readonly #unsent: [Command, ArrayBuffer[]][] = [];

  constructor(settings: PoolSettings) {
    startPool(settings).then(
      (pool) => this.#begin(pool),
      (failure) => this.#fail(failure),
    );
  }

  /** Runs one of the worker's operations. The promise always settles. */
  call<Name extends keyof Operations>(
    name: Name,
    args: Parameters<Operations[Name]>[0],
    { input, onProgress, signal, stop }: CallOptions = {},
  ): Promise<Awaited<ReturnType<Operations[Name]>>> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.failure) throw new TabfitError(this.failure);
      const id = newId();
      const flow = { room: CHUNKS_AHEAD, spare: [] as ArrayBuffer[], wake() {} };
      const isOpen = () => this.#calls.has(id);
      const onAbort = () => call.reject(signal?.reason);
      const onStop = () => this.#post({ type: "stop", id });
      const close = () => {
        signal?.removeEventListener("abort", onAbort);
        stop?.removeEventListener("abort", onStop);
        this.#calls.delete(id);
        this.#keepAliveWhileBusy();
        flow.wake();
      };
      const call: PendingCall = {
        reject: (reason) => {
          close();
          this.#post({ type: "cancel", id });
          reject(reason);
        },
        hear: (reply) => {
          if (reply.type === "result") {
            close();
            resolve(reply.value as never);
          } else if (reply.type === "refused") {
            call.reject(new TabfitError(reply.failure));
          } else if (reply.type === "progress") {
            for (const event of reply.events) if (isOpen()) onProgress?.(event as never);
          } else {
            if (reply.buffer) flow.spare.push(reply.buffer);
            flow.room++;
            flow.wake();
          }
        },
      };
      const send = async (chunks: ReturnType<Input>) => {
        for await (const chunk of chunks) {
          if (!isOpen()) return;
          this.#post({ type: "input", id, chunk }, Array.isArray(chunk) ? [] : [chunk.buffer]);
          if (--flow.room === 0) await new Promise<void>((wake) => Object.assign(flow, { wake }));
        }
        this.#post({ type: "input", id });
      };

      this.#calls.set(id, call);
      this.#keepAliveWhileBusy();
      this.#post({ type: "call", id, name, args });
      signal?.addEventListener("abort", onAbort);
      stop?.addEventListener("abort", onStop);
      if (stop?.aborted) onStop();
      if (input) send(input(flow.spare)).catch(call.reject);
    });
  }

  /** Makes sure that the worker has a model for the call that is made next. */
  lend({ id, bytes }: ModelFile): Id {
    if (!this.#models.has(id)) this.#post({ type: "model", id, bytes });
    this.remember(id);
    return id;
  }

  /** Notes that the worker has a model. */
  remember(model: Id): void {
    this.#models.delete(model);
    this.#models.add(model);
    const [oldest] = this.#models;
    if (oldest && this.#models.size > CACHED_MODELS) this.release(oldest);
  }

  /** Frees a table or a model, once the calls that have it are done. */
  release(id: Id): void {
    this.#models.delete(id);
    this.#post({ type: "release", id });
  }

  #begin(pool: Pool): void {
    this.pool = pool;
    for (const thread of [pool.coordinator, ...pool.helpers]) {
      thread.onFailure = (failure) => this.#fail(failure);
    }
    pool.coordinator.onReply = (reply) => {
      const call = this.#calls.get(reply.id);
      try {
        call?.hear(reply);
      } catch (thrownByCallback) {
        call?.reject(thrownByCallback);
      }
    };
    this.#keepAliveWhileBusy();
    for (const message of this.#unsent.splice(0)) this.#post(...message);
  }

  #post(command: Command, transfer: ArrayBuffer[] = []): void {
    if (this.failure) return;
    if (this.pool) this.pool.coordinator.worker.post(command, transfer);
    else this.#unsent.push([command, transfer]);
  }

  #keepAliveWhileBusy(): void {
    this.pool?.coordinator.worker.keepAlive(this.#calls.size > 0);
  }

  #fail(failure: Failure): void {
    this.failure = failure;
    if (this.pool)
      for (const thread of [this.pool.coordinator, ...this.pool.helpers]) thread.close();
    for (const call of this.#calls.values()) call.reject(new TabfitError(failure));
    // Data sets refer to their engine, and must not keep its memory from being collected.
    this.pool = undefined;
    this.#unsent.length = 0;
  }
}
