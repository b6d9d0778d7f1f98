// Knows a workbook, a Parquet file or an Arrow file by its first bytes, and has it decoded.

import type { DecodedFormat } from "../decoders/protocol.js";
import { decodeInWorker, type RandomAccess } from "../engine/decoder.js";
import { invalidSource, reasonOf, TabfitError } from "../errors.js";
import type { Chunk } from "../protocol.js";
import { blobBytes, isBlob } from "../values.js";
import { workerUrl } from "./runtime.js";
import type { Piece, Pieces } from "./streams.js";

const HEAD_BYTES = 8;
/** These formats are read from their end, so a stream of one is held whole. */
const MAX_HELD_BYTES = 2 ** 31;

const SIGNATURES: [start: string, DecodedFormat][] = [
  ["PK\x03\x04", "xlsx"],
  ["ARROW1", "arrow"],
  ["\xff\xff\xff\xff", "arrow"],
];

function formatOf(head: string): DecodedFormat | undefined {
  // A text may start with these letters too, as in PARENT, but not go on with a control character.
  const isParquet = /^PAR[1E].{0,3}[^\t-\r -\xff]/s.test(head);
  return isParquet ? "parquet" : SIGNATURES.find(([start]) => head.startsWith(start))?.[1];
}

function blobAccess(blob: Blob): RandomAccess {
  const read = (start: number, end: number) =>
    blobBytes(blob.slice(start, end)).catch((cause) => {
      throw invalidSource(`The data could not be read: ${reasonOf(cause)}.`, cause);
    });
  return { size: blob.size, read };
}

function piecesAccess(pieces: Uint8Array[]): RandomAccess {
  return {
    size: pieces.reduce((sum, { length }) => sum + length, 0),
    async read(start, end) {
      const bytes = new Uint8Array(end - start);
      let at = 0;
      for (const piece of pieces) {
        if (at < end && at + piece.length > start) {
          bytes.set(piece.subarray(Math.max(start - at, 0), end - at), Math.max(at - start, 0));
        }
        at += piece.length;
      }
      return bytes;
    },
  };
}

async function holdAll(held: Piece[], rest: AsyncIterable<Piece>): Promise<RandomAccess> {
  let size = 0;
  for await (const piece of rest) {
    held.push(piece);
    size += piece.length;
    if (size <= MAX_HELD_BYTES) continue;
    const message = `The stream has more than ${MAX_HELD_BYTES} bytes, which is the limit for its format. Pass a File or a Blob, such as Node's \`openAsBlob(path)\` gives.`;
    throw new TabfitError({ code: "limit", message });
  }
  return piecesAccess(held.filter((piece) => typeof piece !== "string"));
}

/** A file's batches if it has one of these formats, and otherwise its pieces as they are. */
export async function* decoded(
  pieces: ReturnType<Pieces>,
  whole: Blob | Uint8Array | undefined,
  sheet: unknown,
  ended: AbortSignal,
): AsyncGenerator<Chunk> {
  try {
    const held: Piece[] = [];
    let head = "";
    while (head.length < HEAD_BYTES) {
      const { done, value } = await pieces.next();
      if (!done) held.push(value);
      if (done || typeof value === "string") break;
      head += String.fromCharCode(...value.subarray(0, HEAD_BYTES));
    }
    const format = formatOf(head);
    if (format) {
      const file = !whole
        ? await holdAll(held, pieces as AsyncIterable<Piece>)
        : isBlob(whole)
          ? blobAccess(whole)
          : piecesAccess([whole]);
      // Rust names any other kind of ZIP archive.
      if (yield* decodeInWorker({ format, file, sheet, workerUrl: workerUrl(), ended })) return;
    }
    yield* held;
    yield* pieces;
  } finally {
    pieces.return(undefined);
  }
}
