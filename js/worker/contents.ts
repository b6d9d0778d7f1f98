// What a call's chunks hold: text for Rust to split, or batches of typed cells.

import type { Batch } from "../cells/batch.js";
import { isJson, jsonBatches } from "../cells/json.js";
import type { Failure } from "../errors.js";
import type { ReadSetup } from "./bindings.js";
import type { Call } from "./call.js";
import { utf8 } from "./text.js";

type Bytes = Uint8Array<ArrayBuffer>;

export type Contents = { text: AsyncIterable<Bytes> } | { batches: AsyncIterable<Batch> };

/** The most text that is worked on in one turn. */
const PIECE = 1 << 20;

async function* chain<T>(first: T[], rest: AsyncGenerator<T>): AsyncGenerator<T> {
  yield* first;
  yield* rest;
}

/** Gives other calls their turn before each item. */
async function* paced<T>(call: Call, items: AsyncIterable<T>): AsyncGenerator<T> {
  for await (const item of items) {
    await call.pause();
    yield item;
  }
}

async function* pieces(texts: AsyncIterable<Bytes>): AsyncGenerator<Bytes> {
  for await (const text of texts) {
    for (let start = 0; start < text.length; start += PIECE)
      yield text.subarray(start, start + PIECE);
  }
}

/**
 * Looks at the first chunks. `isDecoded` marks a string, to which `encoding` does not apply, and
 * `onBytes` hears how much of a file has been taken.
 */
export async function contentsOf(
  call: Call,
  setup: ReadSetup,
  isDecoded: boolean,
  onBytes: (bytes: number) => void = () => {},
): Promise<Contents> {
  async function* counted() {
    let bytes = 0;
    for await (const chunk of call.chunks<Bytes | Batch>()) {
      bytes = ArrayBuffer.isView(chunk) ? bytes + chunk.length : (chunk.bytes ?? 0);
      onBytes(bytes);
      yield chunk;
    }
  }
  const chunks = counted();
  const { value: first } = await chunks.next();
  const all = chain(first ? [first] : [], chunks);
  if (first && !ArrayBuffer.isView(first))
    return { batches: paced(call, all as AsyncIterable<Batch>) };

  const encoding = isDecoded ? undefined : setup.encoding();
  const rest = paced(call, pieces(utf8(call, all as AsyncGenerator<Bytes>, encoding)));
  const { start, held } = await opening(rest);
  const text = chain(held, rest);
  if (setup.namesFormat() || !isJson(start)) return { text };
  return { batches: paced(call, chain([JSON_FILE], jsonBatches(strings(text)))) };
}

const JSON_FILE: Batch = { columns: [], rows: 0, about: { format: "json" } };

/** The first characters that are not white space, and the pieces that were taken to find them. */
async function opening(text: AsyncGenerator<Bytes>) {
  const decoder = new TextDecoder();
  const held: Bytes[] = [];
  let start = "";
  for (let bytes = 0; start.length < 2 && bytes < 1024; ) {
    const { done, value } = await text.next();
    if (done) break;
    held.push(value.slice());
    bytes += value.length;
    start += decoder.decode(value.subarray(0, 1024), { stream: true }).replace(/\s/g, "");
  }
  return { start, held };
}

async function* strings(text: AsyncIterable<Bytes>): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const decode = (piece: Bytes) => {
    try {
      return decoder.decode(piece, { stream: true });
    } catch {
      const message =
        "The JSON is not valid UTF-8. Set `encoding` to the one that it was saved in.";
      throw { code: "encoding", message, option: "encoding" } satisfies Failure;
    }
  };
  for await (const piece of text) yield decode(piece);
}

/** What in Rust takes batches. */
interface BatchTaker {
  column(name: string, kinds: Uint8Array, values: Float64Array, texts: string[]): void;
}

export function giveColumns({ columns }: Batch, taker: BatchTaker): void {
  for (const { name, kinds, values, texts } of columns) taker.column(name, kinds, values, texts);
}
