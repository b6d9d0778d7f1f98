// Tells the kinds of source apart, and turns each into chunks for the worker.

import type { Input } from "../engine/call.js";
import { invalidSource } from "../errors.js";
import type { Chunk } from "../protocol.js";
import { asBytes, classOf, isBlob, rowAt, unread } from "../values.js";
import type { Manifest } from "../worker/reading.js";
import { isMatrix, matrixArrays } from "./matrix.js";
import { CHUNK_BYTES, copies, isStream, streamed, streamOf, substrings } from "./streams.js";

const CHUNK_CELLS = 10_000;

export interface Feed {
  manifest: Manifest;
  input: Input;
}

export function feedOf(source: unknown): Feed {
  if (Array.isArray(source)) return { manifest: { kind: "rows" }, input: () => rowChunks(source) };
  if (!isMatrix(source)) return fileFeed(source);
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

function fileFeed(source: unknown): Feed {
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
  if (typeof source === "string") return file(() => substrings(source), undefined, true);
  const bytes = asBytes(source);
  if (bytes) return file((spare) => copies(bytes, spare), bytes.length);
  if (isBlob(source))
    return file((spare, ended) => streamed(streamOf(source), spare, ended), source.size);
  if (classOf(source) === "Response") return fileFeed(unread(source as Response).body ?? "");
  if (isStream(source)) return file((spare, ended) => streamed(source, spare, ended));
  const hints: Record<string, string> = {
    Object: "Put a single row in an array.",
    Promise: "Await it first.",
    FileList: "Pass one of its files.",
  };
  throw invalidSource(
    `A value of type ${classOf(source)} is not data. ${hints[classOf(source)] ?? "Pass a file's contents, an array of row objects, { dense, cols } or { csr, cols }."}`,
  );
}

/** Whether a feed can be read only once, and may keep its reader waiting. */
export function isStreamed({ manifest }: Feed): boolean {
  return manifest.kind === "file" && manifest.total === undefined && !manifest.decoded;
}

/** A feed that can be sent twice. What can be read only once is kept in memory the first time. */
export function repeatable(source: unknown): Feed {
  const feed = feedOf(source);
  if (!isStreamed(feed)) return feed;
  let kept: Chunk[] | undefined;
  return {
    manifest: feed.manifest,
    async *input(spare, ended) {
      if (kept) return yield* kept;
      kept = [];
      for await (const chunk of feed.input(spare, ended)) {
        kept.push(chunk.slice());
        yield chunk;
      }
    },
  };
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
