// What the decoders share. Each runs in a worker of its own, for one file: a library can then be
// stopped at any point, and neither its memory nor its faults stay with the engine.

import { type Batch, BatchBuilder } from "../cells/batch.js";
import { type Failure, invalidFile, isFailure, reasonOf } from "../errors.js";
import { buffersOf } from "../protocol.js";
import type { FromDecoder, ToDecoder } from "./protocol.js";

/** How many bytes, cells or letters a file may give for each of its own bytes. */
const MAX_EXPANSION = 500;
/** What any file may give, however small it is. */
const FREE = { bytes: 64 << 20, cells: 32 << 20, letters: 256 << 20 };

/** The file that is being decoded. Its bytes stay with the caller until they are asked for. */
export interface PackedFile {
  size: number;
  read(start: number, end: number): Promise<Uint8Array<ArrayBuffer>>;
  /** Refuses the file if it unpacks to far more than its own size. */
  checkExpansion(unit: keyof typeof FREE, count: number): void;
}

/** Gives no batch if the file is not of its format after all. */
export type Decoder = (
  file: PackedFile,
  builder: BatchBuilder,
  sheet: unknown,
) => AsyncGenerator<Batch>;

/** Makes this worker decode a file. `what` names the format in messages. */
export function serve(what: string, decode: Decoder): void {
  const port =
    (globalThis as { parentPort?: MessagePort }).parentPort ?? (self as unknown as MessagePort);
  const post = (message: FromDecoder, transfer: ArrayBuffer[] = []) =>
    port.postMessage(message, transfer);
  const waiting = new Map<number, (bytes: Uint8Array<ArrayBuffer>) => void>();
  let requests = 0;
  let batches: AsyncGenerator<Batch>;

  const fileOf = (size: number): PackedFile => ({
    size,
    read: (start, end) =>
      new Promise((resolve) => {
        if (!(start >= 0 && start <= end && end <= size)) throw new Error("it points past its end");
        waiting.set(++requests, resolve);
        post({ type: "read", request: requests, start, end });
      }),
    checkExpansion(unit, count) {
      if (count <= Math.max(size * MAX_EXPANSION, FREE[unit])) return;
      const message = `The ${what} unpacks to more than ${MAX_EXPANSION} ${unit} for each of its bytes, which is the limit. If the file is sound, export the table as CSV.`;
      throw { code: "limit", message } satisfies Failure;
    },
  });

  async function* checked(file: PackedFile, sheet: unknown): AsyncGenerator<Batch> {
    const builder = new BatchBuilder();
    for await (const batch of decode(file, builder, sheet)) {
      // One long text may stand in any number of cells.
      file.checkExpansion("letters", builder.letters);
      yield batch;
    }
  }

  async function handle(message: ToDecoder): Promise<void> {
    if (message.type === "bytes") {
      waiting.get(message.request)?.(message.bytes);
      return void waiting.delete(message.request);
    }
    if (message.type === "open") {
      if (message.buildId !== BUILD_ID) throw STALE;
      batches = checked(fileOf(message.size), message.sheet);
    }
    const { value: batch } = await batches.next();
    post({ type: "batch", batch }, batch && buffersOf(batch));
  }

  port.addEventListener("message", ({ data }) => {
    handle(data).catch((thrown) => {
      const message = `The ${what} is cut short or damaged (${reasonOf(thrown)}). Get it again, or export the table as CSV.`;
      post({ type: "failed", failure: isFailure(thrown) ? thrown : invalidFile(message) });
    });
  });
}

const STALE: Failure = {
  code: "workerFailed",
  message: "The decoders beside `workerUrl` are from another version of tabfit. Copy them again.",
  option: "workerUrl",
};
