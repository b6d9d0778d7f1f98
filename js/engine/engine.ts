import { type Failure, TabfitError } from "../errors.js";
import type { Command, Id } from "../protocol.js";
import type { Operations } from "../worker/operations.js";
import { type CallOptions, PendingCall } from "./call.js";
import { ModelCache, type ModelFile } from "./models.js";
import { type Pool, type PoolSettings, startPool } from "./pool.js";

let lastId = 0;
export const newId = (): Id => ++lastId;

/** The workers, from the caller's side. After any failure it is dead, and a new one is made. */
export class Engine {
  failure?: Failure;
  pool?: Pool;
  readonly models = new ModelCache((id) => this.release(id));
  readonly #calls = new Map<Id, PendingCall>();
  readonly #unsent: [Command, ArrayBuffer[]][] = [];

  constructor(settings: PoolSettings) {
    startPool(settings).then(
      (pool) => this.#begin(pool),
      (failure) => this.#fail(failure),
    );
  }

  /** Runs one of the worker's operations. The promise always settles. */
  async call<Name extends keyof Operations>(
    name: Name,
    args: Parameters<Operations[Name]>[0],
    options: CallOptions = {},
  ): Promise<Awaited<ReturnType<Operations[Name]>>> {
    options.signal?.throwIfAborted();
    if (this.failure) throw new TabfitError(this.failure);
    const id = newId();
    const call = new PendingCall(id, options, (...message) => this.#post(...message));
    this.#calls.set(id, call);
    this.#keepAliveWhileBusy();
    try {
      call.start(name, args);
      return (await call.result) as never;
    } finally {
      this.#calls.delete(id);
      this.#keepAliveWhileBusy();
    }
  }

  /** Makes sure that the worker has a model for the call that is made next. */
  lend(file: ModelFile): Id {
    if (!this.models.use(file)) this.#post({ type: "model", id: file.id, bytes: file.bytes });
    return file.id;
  }

  /** Frees a table or a model, once the calls that have it are done. */
  release(id: Id): void {
    this.#post({ type: "release", id });
  }

  #begin(pool: Pool): void {
    this.pool = pool;
    for (const thread of [pool.coordinator, ...pool.helpers]) {
      thread.onFailure = (failure) => this.#fail(failure);
    }
    pool.coordinator.onReply = (reply) => this.#calls.get(reply.id)?.hear(reply);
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
