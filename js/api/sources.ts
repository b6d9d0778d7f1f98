// Cuts each kind of source into chunks, so that the caller's thread never copies much at once.

import type { Input } from "../engine/engine.js";
import { invalidSource, reasonOf } from "../errors.js";
import type { Chunk } from "../protocol.js";
import { asBytes, classOf, isBlob, rowAt } from "../values.js";
import type { Manifest } from "../worker/reading.js";
import { isMatrix, matrixArrays } from "./matrix.js";

const CHUNK_BYTES = 1 << 20;
const CHUNK_CELLS = 10_000;

export interface Feed {
  manifest: Manifest;
  input: Input;
}

export function feedOf(source: unknown, signal?: AbortSignal): Feed {
  if (Array.isArray(source)) return { manifest: { kind: "rows" }, input: () => rowChunks(source) };
  if (!isMatrix(source)) return fileFeed(source, signal);
  const { cols, arrays } = matrixArrays(source);
  return {
    manifest: {
      kind: "matrix",
      cols,
      arrays: arrays.map(({ name, bytes }) => [name, bytes.length]),
    },
    *input(spare) {
      for (const { bytes, unit } of arrays) {
        yield* copies(bytes, spare, unit * Math.max(1, Math.floor(CHUNK_BYTES / unit)));
      }
    },
  };
}

const PATH_OR_URL =
  /^([a-z][\w+.-]*:\/\/|blob:|data:|[a-z]:\\|\.{0,2}\/|~\/)|\.[a-z]\w{1,7}$|^[\w./\\-]+$/i;

function fileFeed(source: unknown, signal?: AbortSignal): Feed {
  const file = (input: Input, total?: number, decoded = false): Feed => ({
    manifest: { kind: "file", total, decoded },
    input,
  });
  const oneLine = typeof source === "string" && source.length < 4096 && !/[\r\n|]/.test(source);
  if (classOf(source) === "URL" || (oneLine && PATH_OR_URL.test(source))) {
    throw invalidSource(
      `"${source}" looks like a path or URL, but tabfit takes a file's contents. Pass \`await fetch(url)\`, a File, or in Node \`createReadStream(path)\`.`,
    );
  }
  if (typeof source === "string") return file(() => encoded(source), undefined, true);
  const bytes = asBytes(source);
  if (bytes) return file((spare) => copies(bytes, spare), bytes.length);
  if (isBlob(source)) return file((spare) => streamed(source.stream(), spare, signal), source.size);
  if (classOf(source) === "Response") {
    const { ok, status, url, body, bodyUsed } = source as Response;
    if (!ok)
      throw invalidSource(`The request for ${url || "the data"} failed with status ${status}.`);
    if (bodyUsed)
      throw invalidSource(
        "This Response has already been read. Fetch it again, or clone it first.",
      );
    return fileFeed(body ?? "", signal);
  }
  if (classOf(source) === "ReadableStream" || Symbol.asyncIterator in Object(source)) {
    return file((spare) => streamed(source as Stream, spare, signal));
  }
  const hints: Record<string, string> = {
    Object: "Put a single row in an array.",
    Promise: "Await it first.",
    FileList: "Pass one of its files.",
  };
  throw invalidSource(
    `A value of type ${classOf(source)} is not data. ${hints[classOf(source)] ?? "Pass a file's contents, an array of row objects, { dense, cols } or { csr, cols }."}`,
  );
}

/** A feed that can be sent twice. What can be read only once is kept in memory the first time. */
export function repeatable(source: unknown, signal?: AbortSignal): Feed {
  const feed = feedOf(source, signal);
  if (feed.manifest.kind !== "file" || feed.manifest.total !== undefined || feed.manifest.decoded)
    return feed;
  let kept: Chunk[] | undefined;
  return {
    manifest: feed.manifest,
    async *input(spare) {
      if (kept) return yield* kept;
      kept = [];
      for await (const chunk of feed.input(spare)) {
        kept.push(chunk.slice());
        yield chunk;
      }
    },
  };
}

function* copies(bytes: Uint8Array, spare: ArrayBuffer[], size = CHUNK_BYTES): Generator<Chunk> {
  for (let start = 0; start < bytes.length; start += size) {
    const part = bytes.subarray(start, start + size);
    const buffer = spare.pop();
    const fits = buffer && buffer.byteLength >= part.length;
    const copy = fits ? new Uint8Array(buffer, 0, part.length) : new Uint8Array(part.length);
    copy.set(part);
    yield copy;
  }
}

function* encoded(text: string): Generator<Chunk> {
  const encoder = new TextEncoder();
  for (let start = 0; start < text.length; ) {
    const buffer = new Uint8Array(Math.min(CHUNK_BYTES, 3 * (text.length - start)));
    // The window is longer than what fits, so that it never ends within a surrogate pair.
    const { read, written } = encoder.encodeInto(
      text.slice(start, start + CHUNK_BYTES + 1),
      buffer,
    );
    start += read;
    yield buffer.subarray(0, written);
  }
}

type Stream = ReadableStream | AsyncIterable<unknown>;

/** Safari's streams cannot be iterated. Cancelling one also ends a read that is waiting. */
async function* partsOf(stream: Stream, signal?: AbortSignal): AsyncGenerator<unknown> {
  if (!("getReader" in stream)) return yield* stream;
  const reader = stream.getReader();
  const cancel = () => void reader.cancel(signal?.reason).catch(() => {});
  signal?.addEventListener("abort", cancel);
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) yield part.value;
  } finally {
    signal?.removeEventListener("abort", cancel);
    cancel();
  }
}

async function* streamed(stream: Stream, spare: ArrayBuffer[], signal?: AbortSignal) {
  try {
    for await (const part of partsOf(stream, signal)) {
      const bytes = asBytes(part);
      if (bytes) yield* copies(bytes, spare);
      else if (typeof part === "string") yield* encoded(part);
      else throw new Error(`it gave a value of type ${classOf(part)}, not bytes or text`);
    }
  } catch (cause) {
    throw invalidSource(`The data could not be read: ${reasonOf(cause)}.`, cause);
  }
}

/** Plain copies, because an app's rows may be proxies or hold functions, which cannot be sent. */
function* rowChunks(rows: readonly unknown[]): Generator<Chunk> {
  let chunk: Record<string, unknown>[] = [];
  let cells = 0;
  for (let index = 0; index < rows.length; index++) {
    const row = { ...rowAt(rows, index) };
    for (const name of Object.keys(row)) {
      const value = row[name];
      const composite = Object(value) === value || typeof value === "symbol";
      if (composite) row[name] = classOf(value) === "Date" ? new Date(value as Date) : {};
      cells++;
    }
    chunk.push(row);
    if (++cells < CHUNK_CELLS) continue;
    yield chunk;
    [chunk, cells] = [[], 0];
  }
  if (chunk.length > 0) yield chunk;
}
