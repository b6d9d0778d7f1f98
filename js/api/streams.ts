// Cuts a file into chunks, whatever holds it, so that the caller's thread never copies much at once.

import { invalidSource, reasonOf } from "../errors.js";
import { asBytes, blobBytes, classOf } from "../values.js";

export const CHUNK_BYTES = 1 << 20;

type Bytes = Uint8Array<ArrayBuffer>;
export type Piece = Bytes | string;
/** A file's pieces. It may fill the buffers in `spare`, and lets go of its source when `ended` aborts. */
export type Pieces = (
  spare: ArrayBuffer[],
  ended: AbortSignal,
) => AsyncGenerator<Piece> | Generator<Piece>;
type Stream = ReadableStream | AsyncIterable<unknown>;

export function isStream(source: unknown): source is Stream {
  return classOf(source) === "ReadableStream" || Symbol.asyncIterator in Object(source);
}

export function* copies(
  bytes: Uint8Array,
  spare: ArrayBuffer[],
  size = CHUNK_BYTES,
): Generator<Bytes> {
  for (let start = 0; start < bytes.length; start += size) {
    const part = bytes.subarray(start, start + size);
    const buffer = spare.pop();
    const fits = buffer && buffer.byteLength >= part.length;
    const copy = fits ? new Uint8Array(buffer, 0, part.length) : new Uint8Array(part.length);
    copy.set(part);
    yield copy;
  }
}

export function* substrings(text: string): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + CHUNK_BYTES;
    // Never within a surrogate pair.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    yield text.slice(start, end);
  }
}

export function streamOf(blob: Blob): Stream {
  return typeof blob.stream === "function" ? blob.stream() : slices(blob);
}

/** For jsdom, whose Blob has no stream. */
async function* slices(blob: Blob): AsyncGenerator<Bytes> {
  for (let start = 0; start < blob.size; start += CHUNK_BYTES) {
    yield blobBytes(blob.slice(start, start + CHUNK_BYTES));
  }
}

/** Closes a source that is a stream, and so the file or connection behind it. */
export function discard(source: unknown, reason: unknown): void {
  const stream = classOf(source) === "Response" ? (source as Response).body : source;
  if (!isStream(stream)) return;
  // One that is being read is locked, and its reader cancels it.
  if ("getReader" in stream) stream.cancel(reason).catch(() => {});
  else (stream as { destroy?(): void }).destroy?.();
}

/** Safari's streams cannot be iterated. Closing a stream also ends a read that is waiting. */
async function* partsOf(stream: Stream, ended: AbortSignal): AsyncGenerator<unknown> {
  if (!("getReader" in stream)) {
    ended.addEventListener("abort", () => discard(stream, ended.reason));
    return yield* stream;
  }
  const reader = stream.getReader();
  const cancel = () => void reader.cancel(ended.reason).catch(() => {});
  ended.addEventListener("abort", cancel);
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) yield part.value;
  } finally {
    cancel();
  }
}

export async function* streamed(
  stream: Stream,
  spare: ArrayBuffer[],
  ended: AbortSignal,
): AsyncGenerator<Piece> {
  try {
    for await (const part of partsOf(stream, ended)) {
      const bytes = asBytes(part);
      if (bytes) yield* copies(bytes, spare);
      else if (typeof part === "string") yield* substrings(part);
      else throw new Error(`it gave a value of type ${classOf(part)}, not bytes or text`);
    }
  } catch (cause) {
    throw invalidSource(`The data could not be read: ${reasonOf(cause)}.`, cause);
  }
}

/** Pieces that can be given twice, since they are kept in memory the first time. */
export function repeatable(pieces: Pieces): Pieces {
  let kept: Piece[] | undefined;
  return async function* (spare, ended) {
    if (kept) return yield* kept;
    kept = [];
    for await (const piece of pieces(spare, ended)) {
      kept.push(piece.slice());
      yield piece;
    }
  };
}
