import type { Failure } from "../errors.js";
import type { Chunk, Id, Reply } from "../protocol.js";
import type { Coroutine } from "./bindings.js";
import { turn } from "./turns.js";

/** How long Rust works before other calls and messages get their turn, in milliseconds. */
const SLICE = 15;
/** A call's first turns go before others', so that a short one hardly waits for a long one. */
const URGENT_TURNS = 2;

export type Post = (reply: Reply, transfer?: ArrayBuffer[]) => void;

type Owned = { free(): void };

/** Unwinds a call that nobody waits for any more. */
export const CANCELLED = Symbol("cancelled");

/** One call, from the worker's side. */
export class Call {
  stopRequested = false;
  awaitsInput = false;
  /** What the call throws at its next pause. */
  #ending?: Failure | typeof CANCELLED;
  #turns = 0;
  #wake = () => {};
  readonly #input: (Chunk | undefined)[] = [];
  readonly #progress: unknown[] = [];
  readonly #owned = new Set<Owned>();

  constructor(
    private readonly id: Id,
    private readonly post: Post,
  ) {}

  /** Frees a Rust object when the call ends. */
  own<T extends Owned>(object: T): T {
    this.#owned.add(object);
    return object;
  }

  /** For a method that consumes the object. */
  disown<T extends Owned>(object: T): T {
    this.#owned.delete(object);
    return object;
  }

  /** Not after a trap, when the instance can no longer be trusted. */
  freeAll(): void {
    for (const object of this.#owned) object.free();
  }

  cancel(reason: Failure | typeof CANCELLED = CANCELLED): void {
    this.#ending ??= reason;
    this.#wake();
  }

  stop(): void {
    this.stopRequested = true;
  }

  receive(chunk: Chunk | undefined): void {
    this.#input.push(chunk);
    this.#wake();
  }

  /**
   * The caller's chunks, with text as UTF-8. Each is given back when the next is asked for, so copy
   * what must last.
   */
  async *chunks<T extends Chunk>(): AsyncGenerator<T> {
    for (;;) {
      if (this.#input.length === 0 && !this.#ending) {
        this.flush();
        this.awaitsInput = true;
        await new Promise<void>((wake) => {
          this.#wake = wake;
        });
        this.awaitsInput = false;
      }
      if (this.#ending) throw this.#ending;
      const chunk = this.#input.shift();
      if (chunk === undefined) return;
      yield (typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk) as T;
      const buffer = ArrayBuffer.isView(chunk) ? chunk.buffer : undefined;
      this.post({ type: "spent", id: this.id, buffer }, buffer && [buffer]);
    }
  }

  /** Notes an event for `onProgress`. Those of one turn travel together. */
  report(event: unknown): void {
    this.#progress.push(event);
  }

  flush(): void {
    if (this.#progress.length === 0) return;
    this.post({ type: "progress", id: this.id, events: this.#progress.splice(0) });
  }

  /** Lets other calls run, and throws if this one was cancelled meanwhile. */
  async pause(): Promise<void> {
    this.flush();
    await turn(this.#turns++ < URGENT_TURNS);
    if (this.#ending) throw this.#ending;
  }

  /** Runs a coroutine to its end, a slice at a time. */
  async finish<T>(coroutine: Coroutine): Promise<T> {
    this.own(coroutine);
    for (;;) {
      await this.pause();
      const result = coroutine.resume(SLICE);
      if (result !== undefined) return result;
    }
  }
}
