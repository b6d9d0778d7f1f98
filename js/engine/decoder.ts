// The worker that decodes one file, from the caller's side.

import type { Batch } from "../cells/batch.js";
import type { DecodedFormat, FromDecoder, ToDecoder } from "../decoders/protocol.js";
import { invalidFile, isFailure, reasonOf } from "../errors.js";
import { findHost, type Script, workerFailure } from "./host.js";
import { lazyText } from "./lazy.js";

/**
 * The seconds, and one for each megabyte, that a decoder may work without a word. A wrong length in
 * a damaged file can keep a library in a loop.
 */
const PATIENCE = 10;

export interface RandomAccess {
  size: number;
  /** Gives a copy. */
  read(start: number, end: number): Promise<Uint8Array<ArrayBuffer>>;
}

export interface Decoding {
  format: DecodedFormat;
  file: RandomAccess;
  sheet: unknown;
  workerUrl: string | undefined;
  ended: AbortSignal;
}

/** A site that serves its own copy of the worker forbids `blob:`, and serves the decoders too. */
async function scriptOf({ format, workerUrl }: Decoding): Promise<Script> {
  const url = workerUrl && globalThis.location && new URL(workerUrl, location.href);
  if (url && url.protocol !== "blob:" && url.protocol !== "data:") {
    return { url: new URL(`tabfit-${format}.js`, url).href };
  }
  return { source: (await lazyText(format)).default };
}

/** Gives the file's batches, and in the end whether it was of this format. */
export async function* decodeInWorker(decoding: Decoding): AsyncGenerator<Batch, boolean> {
  const { format, file, sheet, ended } = decoding;
  let answer = settleable<Batch | undefined>();
  let failure: unknown;
  const fail = (reason: unknown) => {
    failure ??= reason;
    answer.reject(reason);
  };
  let bytes = 0;
  let silence = 0;
  const hear = (message: FromDecoder) => {
    // After a batch, it rests until it is asked for the next.
    silence = message.type === "batch" ? Number.NEGATIVE_INFINITY : 0;
    if (message.type === "batch") return answer.resolve(message.batch);
    if (message.type === "failed") return fail(message.failure);
    const { request, start, end } = message;
    bytes = Math.min(bytes + end - start, file.size);
    file
      .read(start, end)
      .then((bytes) => post({ type: "bytes", request, bytes }, [bytes.buffer]))
      .catch(fail);
  };
  const worker = await scriptOf(decoding)
    .then(findHost)
    .then((host) => host.spawn({ message: hear, failure: fail }))
    .catch((thrown) => {
      throw isFailure(thrown)
        ? thrown
        : workerFailure(`for ${format} could not start (${reasonOf(thrown)})`);
    });
  const post = (message: ToDecoder, transfer?: ArrayBuffer[]) => worker.post(message, transfer);
  ended.addEventListener("abort", () => fail(ended.reason));
  // Counting ticks, not time, forgives a caller's thread that was blocked or asleep meanwhile.
  const watchdog = setInterval(() => {
    if (++silence < PATIENCE + file.size / 1e6) return;
    fail(invalidFile(`The ${format} file seems to be damaged: decoding it came to a standstill.`));
  }, 1000);
  try {
    ended.throwIfAborted();
    post({ type: "open", buildId: BUILD_ID, size: file.size, sheet });
    for (let isFirst = true; ; isFirst = false) {
      const batch = await answer.promise;
      if (failure) throw failure;
      if (!batch) return !isFirst;
      // The next is decoded while the engine takes this one.
      answer = settleable();
      silence = 0;
      post({ type: "next" });
      yield { ...batch, bytes, ...(isFirst && { about: { ...batch.about, format } }) };
    }
  } finally {
    clearInterval(watchdog);
    worker.terminate();
  }
}

/** A promise that may be rejected before anyone waits for it. */
function settleable<T>() {
  let settle!: { resolve(value: T): void; reject(reason: unknown): void };
  const promise = new Promise<T>((resolve, reject) => {
    settle = { resolve, reject };
  });
  promise.catch(() => {});
  return { promise, ...settle };
}
