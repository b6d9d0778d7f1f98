// Arrow IPC, as a file (Feather) or a stream.

import { CompressionType, setCompressionCodec, tableFromIPC } from "@uwdata/flechette";
import { decompress as unzstd } from "fzstd";
import { decompressFrame } from "lz4js";
import { arrowBatches } from "../cells/arrow.js";
import { serve } from "./serve.js";

const CODECS = [
  [CompressionType.LZ4_FRAME, decompressFrame],
  [CompressionType.ZSTD, (packed: Uint8Array, into: Uint8Array) => unzstd(packed, into).length],
] as const;

serve("Arrow file", async function* (file, builder) {
  let unpacked = 0;
  for (const [type, unpack] of CODECS) {
    const decode = (packed: Uint8Array, length: number) => {
      unpacked += length;
      file.checkExpansion("bytes", unpacked);
      const bytes = new Uint8Array(length);
      if (unpack(packed, bytes) !== length) throw new Error("a buffer has the wrong size");
      return bytes;
    };
    setCompressionCodec(type, { decode, encode: (bytes) => bytes });
  }
  const bytes = await file.read(0, file.size);
  const mark = (at: number) => String.fromCharCode(...bytes.subarray(at).subarray(0, 6));
  if (mark(0) === "ARROW1" && mark(-6) !== "ARROW1") throw new Error("its end is missing");
  const table = tableFromIPC(bytes, { useBigInt: true, useDecimalInt: true });
  file.checkExpansion("cells", table.numRows * table.numCols);
  if (table.children.some(({ length }) => length !== table.numRows)) {
    throw new Error("its columns differ in length");
  }
  yield { columns: [], rows: 0 };
  yield* arrowBatches(table, { builder, hasRawDecimals: true });
});
