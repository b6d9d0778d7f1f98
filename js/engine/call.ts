// One call, from the caller's side: it sends the input, passes on progress, and always settles.

import { isFailure, TabfitError } from "../errors.js";
import { buffersOf, type Chunk, type Command, type Id, type Reply } from "../protocol.js";

/** Chunks on their way at once: enough to keep the worker busy. */
const CHUNKS_AHEAD = 3;
/** How long a result waits to see whether an async `onProgress` rejects, in milliseconds. */
const CALLBACK_WAIT = 1000;

/**
 * A call's input. It may fill the buffers in `spare` rather than make new ones, and must let go of
 * its source when `ended` aborts.
 */
export type Input = (
  spare: ArrayBuffer[],
  ended: AbortSignal,
) => AsyncIterable<Chunk> | Iterable<Chunk>;

export interface CallOptions {
  input?: Input;
  onProgress?: ((event: never) => unknown) | undefined;
  signal?: AbortSignal | undefined;
  stop?: AbortSignal | undefined;
}

export class PendingCall {
  readonly result: Promise<unknown>;
  #settle!: { resolve(value: unknown): void; reject(reason: unknown): void };
  #state: "open" | "resolved" | "rejected" = "open";
  /** What `onProgress` has promised, and not yet kept. */
  readonly #promised = new Set<Promise<unknown>>();
  readonly #spare: ArrayBuffer[] = [];
  #room = CHUNKS_AHEAD;
  #wake = () => {};
  #ended?: AbortController;

  constructor(
    private readonly id: Id,
    private readonly options: CallOptions,
    private readonly post: (command: Command, transfer?: ArrayBuffer[]) => void,
  ) {
    this.result = new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
    });
  }

  start(name: string, args: unknown): void {
    const { input, signal, stop } = this.options;
    this.post({ type: "call", id: this.id, name, args });
    signal?.addEventListener("abort", this.#onAbort);
    stop?.addEventListener("abort", this.#onStop);
    if (stop?.aborted) this.#onStop();
    if (!input) return;
    this.#send(input).catch((thrown) => {
      this.reject(isFailure(thrown) ? new TabfitError(thrown) : thrown);
    });
  }

  hear(reply: Reply): void {
    if (reply.type === "result") this.#resolve(reply.value);
    else if (reply.type === "refused") this.reject(new TabfitError(reply.failure));
    else if (reply.type === "progress") reply.events.forEach(this.#tell);
    else {
      if (reply.buffer) this.#spare.push(reply.buffer);
      this.#room++;
      this.#wake();
    }
  }

  readonly reject = (reason: unknown): void => {
    if (!this.#close("rejected", reason)) return;
    this.post({ type: "cancel", id: this.id });
    this.#settle.reject(reason);
  };

  #resolve(value: unknown): void {
    const resolve = () => this.#close("resolved") && this.#settle.resolve(value);
    // A callback may itself be waiting for this call.
    const timer = this.#promised.size > 0 ? setTimeout(resolve, CALLBACK_WAIT) : undefined;
    Promise.all(this.#promised).then(() => {
      clearTimeout(timer);
      resolve();
    });
  }

  /** Whether the call was still open. */
  #close(state: "resolved" | "rejected", reason?: unknown): boolean {
    if (this.#state !== "open") return false;
    this.#state = state;
    this.options.signal?.removeEventListener("abort", this.#onAbort);
    this.options.stop?.removeEventListener("abort", this.#onStop);
    if (state === "rejected") this.#ended?.abort(reason);
    this.#wake();
    return true;
  }

  readonly #onAbort = () => this.reject(this.options.signal?.reason);
  readonly #onStop = () => this.post({ type: "stop", id: this.id });

  readonly #tell = (event: unknown): void => {
    if (this.#state !== "open") return;
    try {
      const returned = this.options.onProgress?.(event as never);
      if (typeof (returned as Promise<unknown>)?.then === "function") this.#watch(returned);
    } catch (thrown) {
      this.reject(thrown);
    }
  };

  #watch(returned: unknown): void {
    const watched = Promise.resolve(returned)
      .finally(() => this.#promised.delete(watched))
      .catch((thrown) => {
        // Too late to reject the call, so the host reports it as unhandled.
        if (this.#state === "resolved") throw thrown;
        this.reject(thrown);
      });
    this.#promised.add(watched);
  }

  async #send(input: Input): Promise<void> {
    const { id } = this;
    this.#ended = new AbortController();
    for await (const chunk of input(this.#spare, this.#ended.signal)) {
      if (this.#state !== "open") return;
      this.post({ type: "input", id, chunk }, buffersOf(chunk));
      if (--this.#room > 0) continue;
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
    }
    this.post({ type: "input", id });
  }
}
