// Tables in the worker, and the models that they are read for.

import type { About } from "../cells/batch.js";
import { type Engine, newId } from "../engine/engine.js";
import type { ModelFile } from "../engine/models.js";
import { TabfitError } from "../errors.js";
import type { Id } from "../protocol.js";
import type { ReadOptions, Warning } from "../types.js";
import { invalidOption, withSettings } from "./options.js";
import { type Feed, feedOf, isStreamed } from "./sources.js";
import { discard } from "./streams.js";

// Both keys lead to functions, which the proxies of reactive frameworks leave as they are.
export const TABLE = Symbol("table");
export const FILE = Symbol("file");

export function fileOf(option: string, model: unknown): ModelFile {
  const file = (model as { [FILE]?: () => ModelFile })[FILE];
  if (!file) throw invalidOption(option, "a model from `train` or `loadModel`", model);
  return file();
}

/** A table in the worker, which is freed when its last holder lets go. */
export class RemoteTable {
  readonly id: Id = newId();
  /** What reading noticed. */
  warnings: Warning[] = [];
  about: About = {};
  #holders = 1;

  constructor(readonly engine: Engine) {}

  hold(): this {
    if (this.engine.failure) {
      const message = `This Dataset was lost when tabfit's engine failed. Read the data again. The failure was: ${this.engine.failure.message}`;
      throw new TabfitError({ code: "dataLost", message });
    }
    this.#holders++;
    return this;
  }

  letGo(): void {
    if (--this.#holders === 0) this.engine.release(this.id);
  }
}

/** What a source is read like, unless its options say otherwise. */
export type Like = ModelFile | RemoteTable | undefined;

export function readOptions(options: ReadOptions | undefined, outer?: AbortSignal) {
  const { like, onProgress, signal, settings } = withSettings(options, [
    "like",
    "onProgress",
    "signal",
  ]);
  return {
    settings,
    onProgress,
    like: like && fileOf("like", like),
    signal:
      signal && outer && signal !== outer ? AbortSignal.any([signal, outer]) : (signal ?? outer),
  };
}

/** What the call that needs a table adds to the user's options of reading. */
interface Purpose {
  like?: Like;
  feed?: Feed | undefined;
  stop?: AbortSignal | undefined;
  /** When `timeLimit` passes, by `performance.now()`. */
  due?: number | undefined;
}

/** The tables of one call, all in one engine. They are held until the call ends. */
export class Scope {
  readonly #held: RemoteTable[] = [];

  private constructor(
    readonly engine: Engine,
    readonly signal?: AbortSignal,
  ) {}

  /** If `signal` ends the call, the streams among `sources` are closed, read or not. */
  static async run<T>(
    engine: Engine,
    signal: AbortSignal | undefined,
    sources: unknown[],
    body: (scope: Scope) => Promise<T>,
  ): Promise<T> {
    const scope = new Scope(engine, signal);
    try {
      signal?.throwIfAborted();
      return await body(scope);
    } finally {
      if (signal?.aborted) for (const source of sources) discard(source, signal.reason);
      for (const table of scope.#held) table.letGo();
    }
  }

  /** The table behind a Dataset, or undefined for anything else. */
  hold(data: unknown): RemoteTable | undefined {
    const table = (data as { [TABLE]?: () => RemoteTable } | undefined)?.[TABLE]?.().hold();
    if (table) this.#held.push(table);
    return table;
  }

  async read(
    source: unknown,
    options: ReadOptions | undefined,
    purpose: Purpose = {},
  ): Promise<RemoteTable> {
    const { settings, onProgress, signal, like = purpose.like } = readOptions(options, this.signal);
    const { feed = feedOf(source, { sheet: options?.sheet }), stop, due } = purpose;
    const { manifest, input } = feed;
    const secondsLeft = due && isStreamed(feed) ? (due - performance.now()) / 1000 : undefined;
    const { engine } = this;
    const table = new RemoteTable(engine);
    this.#held.push(table);
    const likeIds =
      like instanceof RemoteTable ? { table: like.id } : like && { model: engine.lend(like) };
    const { warnings, about = {} } = await engine.call(
      "read",
      { id: table.id, manifest, settings, like: likeIds, secondsLeft },
      { input, onProgress, signal, stop },
    );
    return Object.assign(table, { about, warnings: [...(about.warnings ?? []), ...warnings] });
  }
}
