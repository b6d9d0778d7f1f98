// From a file's bytes to UTF-8: gzip and other encodings are undone.

import type { Failure } from "../errors.js";
import { rust } from "./bindings.js";
import type { Call } from "./call.js";

type Bytes = Uint8Array<ArrayBuffer>;
type Chunks = AsyncGenerator<Bytes>;

/** Enough for gzip's signature and any byte-order mark. */
const HEAD = 3;
/** Each piece is unpacked whole, to at most a thousand times its size. */
const PACKED_PIECE = 1 << 15;

/** Passes chunks on through the step that their first bytes call for. */
async function* byHead(chunks: Chunks, step: (head: Bytes, all: Chunks) => Chunks): Chunks {
  let head = new Uint8Array();
  while (head.length < HEAD) {
    const { done, value } = await chunks.next();
    if (done) break;
    const joined = new Uint8Array(head.length + value.length);
    joined.set(head);
    joined.set(value, head.length);
    head = joined;
  }
  async function* all() {
    yield head;
    yield* chunks;
  }
  yield* step(head.subarray(0, HEAD), all());
}

async function* gunzip(chunks: Chunks, call: Call): Chunks {
  const decoder = call.own(new rust.Gunzip());
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += PACKED_PIECE) {
      yield decoder.push(chunk.subarray(start, start + PACKED_PIECE)) as Bytes;
    }
  }
  yield call.disown(decoder).finish() as Bytes;
}

function decoderFor(label: string): TextDecoder {
  try {
    return new TextDecoder(label, { fatal: true });
  } catch {
    const message = `\`encoding\` is "${label}", which is not a known encoding. Use a name such as "windows-1252", "utf-16le" or "shift_jis".`;
    throw { code: "invalidOption", message, option: "encoding" } satisfies Failure;
  }
}

async function* transcode(chunks: Chunks, decoder: TextDecoder): Chunks {
  const encoder = new TextEncoder();
  const decode = (chunk?: Bytes) => {
    try {
      // Streaming also avoids a shortcut in Node 20 that reads windows-1252 as Latin-1.
      return encoder.encode(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      const message = `The file is not valid ${decoder.encoding} text. Set \`encoding\` to the one that it was saved in.`;
      throw { code: "encoding", message, option: "encoding" } satisfies Failure;
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

/** A file as UTF-8, which Rust checks. As on the web, a byte-order mark overrules `encoding`. */
export function utf8(call: Call, file: Chunks, encoding = "utf-8"): Chunks {
  const chosen = decoderFor(encoding);
  const plain = byHead(file, ([first, second], all) =>
    first === 0x1f && second === 0x8b ? gunzip(all, call) : all,
  );
  return byHead(plain, (head, all) => {
    const marked = rust.markedEncoding(head);
    const decoder = marked ? decoderFor(marked) : chosen;
    return decoder.encoding === "utf-8" ? all : transcode(all, decoder);
  });
}
