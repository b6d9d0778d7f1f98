// Which models the worker holds. Any other is sent again when it is next used.

import type { Id } from "../protocol.js";

/** The most that their files may add up to, unless one alone is larger. */
const CACHE_BYTES = 128 << 20;
/** What even the smallest model counts for: opened, it takes more than its file. */
const LEAST_BYTES = 64 << 10;

/** A model as the caller's thread keeps it, so that it outlives any worker. */
export interface ModelFile {
  id: Id;
  bytes: Uint8Array<ArrayBuffer>;
}

export class ModelCache {
  /** The least recently used first. */
  readonly #sizes = new Map<Id, number>();
  readonly #forgotten = new FinalizationRegistry<Id>((id) => this.evict(id));
  readonly #watched = new WeakSet<ModelFile>();
  #bytes = 0;

  constructor(private readonly release: (id: Id) => void) {}

  /** Notes a use, and makes room. Gives whether the worker already had the model. */
  use(file: ModelFile): boolean {
    const size = Math.max(file.bytes.length, LEAST_BYTES);
    const had = this.#sizes.delete(file.id);
    if (!had) this.#bytes += size;
    for (const oldest of this.#sizes.keys()) {
      if (this.#bytes <= CACHE_BYTES) break;
      this.evict(oldest);
    }
    this.#sizes.set(file.id, size);
    if (!this.#watched.has(file)) this.#forgotten.register(file, file.id);
    this.#watched.add(file);
    return had;
  }

  evict(id: Id): void {
    this.#bytes -= this.#sizes.get(id) ?? 0;
    if (this.#sizes.delete(id)) this.release(id);
  }
}
