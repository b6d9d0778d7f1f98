// Parquet, a row group at a time, and a large one a few columns at a time.

import { type Field as ArrowField, Type, tableFromIPC } from "@uwdata/flechette";
import {
  type Compressors,
  type DecodedArray,
  type FileMetaData,
  type ParquetParsers,
  type ParquetReadOptions,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { decimal, isPandasIndex, milliseconds, nullable } from "../cells/arrow.js";
import { clock, duration, type Field, Kind, Marked, refuseRepeats } from "../cells/batch.js";
import { invalidFile } from "../errors.js";
import { type PackedFile, serve } from "./serve.js";

/** As many columns of a row group are decoded together as have this many cells. */
const CELLS_AT_ONCE = 1 << 18;

/** Times come as milliseconds, and only their column says whether they have a zone. */
const PARSERS: Partial<ParquetParsers> = {
  dateFromDays: (days) => days * 864e5,
  timestampFromMilliseconds: (count) => milliseconds(count, 1),
  timestampFromMicroseconds: (count) => milliseconds(count, 2),
  timestampFromNanoseconds: (count) => Number(count / 1000n) / 1000,
};

type Convert = (value: unknown) => unknown;

/** A decimal's digits, from a whole number or its big-endian bytes. */
function unscaled(value: number | bigint | Uint8Array): number | bigint {
  if (typeof value !== "object") return value;
  const unsigned = value.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return BigInt.asIntN(8 * value.length, unsigned);
}

/** Parquet has no type for a duration, so its writers keep an Arrow schema beside their own. */
function arrowFields({ key_value_metadata: entries }: FileMetaData): ArrowField[] {
  const schema = entries?.find(({ key }) => key === "ARROW:schema")?.value;
  if (!schema) return [];
  return tableFromIPC(Uint8Array.from(atob(schema), (byte) => byte.charCodeAt(0))).schema.fields;
}

/** Months, which count as 30 days as in DuckDB, then days and milliseconds. */
function interval({ buffer, byteOffset }: Uint8Array): string {
  const part = (at: number) => new DataView(buffer, byteOffset).getUint32(4 * at, true);
  return duration(864e5 * (30 * part(0) + part(1)) + part(2));
}

function leafConverter(element: SchemaElement, arrow?: ArrowField["type"]): Convert | undefined {
  const { type, converted_type: older = "", logical_type: logical } = element;
  if (arrow?.typeId === Type.Duration) {
    return nullable((count) => duration(milliseconds(count, arrow.unit)));
  }
  if (older === "INTERVAL") {
    // The library would refuse it.
    element.converted_type = element.logical_type = undefined;
    return nullable(interval);
  }
  if (older === "DECIMAL" || logical?.type === "DECIMAL") {
    const scale = logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0);
    // The library would round twice, so it is told to leave the digits alone.
    element.converted_type = element.logical_type = undefined;
    return nullable((value: Uint8Array) => decimal(unscaled(value), scale));
  }
  if (logical?.type === "TIME" || older.startsWith("TIME_")) {
    const name = logical?.type === "TIME" ? logical.unit : older.slice("TIME_".length);
    const unit = ["", "MILLIS", "MICROS", "NANOS"].indexOf(name);
    return nullable((count) => clock(milliseconds(count, unit)));
  }
  const isZoned = logical?.type === "TIMESTAMP" ? logical.isAdjustedToUTC : /TIMESTAMP/.test(older);
  if (isZoned) return nullable((time) => new Marked(Kind.instant, time));
  if (logical?.type === "TIMESTAMP" || older === "DATE" || type === "INT96") {
    return nullable((time) => new Marked(Kind.localTime, time));
  }
  // Older writers do not mark their strings.
  if (type === "BYTE_ARRAY" && !older && !logical) return nullable(textOrBytes);
  return undefined;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

function textOrBytes(bytes: Uint8Array): string | Uint8Array {
  try {
    return utf8.decode(bytes);
  } catch {
    return bytes;
  }
}

/** From what the library gives to a cell, unless that is one already. */
function converter({ element, children }: SchemaTree, fields: ArrowField[]): Convert | undefined {
  const arrow = fields.find(({ name }) => name === element.name)?.type;
  if (children.length === 0) return leafConverter(element, arrow);
  const isCollection = children[0]?.element.repetition_type === "REPEATED";
  if (isCollection) return undefined;
  const inner = arrow?.typeId === Type.Struct ? arrow.children : [];
  const parts = children.map((child) => [child.element.name, converter(child, inner)] as const);
  return nullable((struct: Record<string, unknown>) =>
    Object.fromEntries(
      parts.map(([name, convert]) => [name, convert ? convert(struct[name]) : struct[name]]),
    ),
  );
}

/** The codecs, which count what they give: the sizes that a file states may be false. */
function countingCodecs(file: PackedFile): Compressors {
  let unpacked = 0;
  const counting = Object.entries(compressors).map(([name, unpack]) => [
    name,
    (packed: Uint8Array, length: number) => {
      unpacked += length;
      file.checkExpansion("bytes", unpacked);
      return unpack(packed, length);
    },
  ]);
  return Object.fromEntries(counting);
}

function checkSize(file: PackedFile, { row_groups: groups, num_rows: stated }: FileMetaData): void {
  let [rows, cells] = [0n, 0];
  for (const group of groups) {
    rows += group.num_rows;
    for (const { meta_data: chunk, crypto_metadata: key } of group.columns) {
      if (key) throw invalidFile(ENCRYPTED);
      cells += Math.max(Number(group.num_rows), Number(chunk?.num_values ?? 0));
    }
  }
  if (rows !== stated) throw new Error("its row groups do not add up to its rows");
  file.checkExpansion("cells", cells);
}

interface ParquetColumn {
  field: Field;
  convert: Convert | undefined;
  isFlat: boolean;
}

/** Sets the fields of these columns to their cells in the one row group that `options` has. */
async function readColumns(columns: ParquetColumn[], rows: number, options: ParquetReadOptions) {
  const states = new Map(columns.map((column) => [column.field.name, { ...column, rows: 0 }]));
  const take = (name: string, page: DecodedArray) => {
    const state = states.get(name);
    if (!state) return;
    state.field.setAll(state.rows, state.convert ? Array.from(page, state.convert) : page);
    state.rows += page.length;
    // The library keeps every page to the column's end. Values that die young cost far less.
    if (Array.isArray(page)) page.length = 0;
  };
  const assembled: Parameters<typeof take>[] = [];
  await parquetRead({
    ...options,
    columns: [...states.keys()],
    ...(columns.every(({ isFlat }) => isFlat)
      ? { onPage: ({ pathInSchema, columnData }) => take(pathInSchema[0] as string, columnData) }
      : { onChunk: ({ columnName, columnData }) => assembled.push([columnName, columnData]) }),
  });
  for (const chunk of assembled) take(...chunk);
  for (const [name, state] of states) {
    if (state.rows !== rows) throw new Error(`column "${name}" has the wrong number of rows`);
  }
}

const ENCRYPTED = "The Parquet file is encrypted. Write it again without encryption.";

serve("Parquet file", async function* (file, builder) {
  if (utf8.decode(await file.read(0, 4)) === "PARE") throw invalidFile(ENCRYPTED);
  const source = {
    byteLength: file.size,
    slice: async (start: number, end = file.size) => (await file.read(start, end)).buffer,
  };
  const metadata = await parquetMetadataAsync(source);
  checkSize(file, metadata);
  const fields = arrowFields(metadata);
  const columns = parquetSchema(metadata)
    .children.filter(
      ({ element: { name, type, logical_type } }) =>
        !(isPandasIndex(name) && type === "INT64" && logical_type?.type !== "TIMESTAMP"),
    )
    .map((column) => ({
      field: builder.field(column.element.name),
      convert: converter(column, fields),
      isFlat: column.children.length === 0 && column.element.repetition_type !== "REPEATED",
    }));
  refuseRepeats(columns.map(({ field }) => field.name));
  const options = {
    file: source,
    compressors: countingCodecs(file),
    parsers: PARSERS,
    utf8: false,
  };

  for (const group of metadata.row_groups) {
    const rows = Number(group.num_rows);
    const step = Math.ceil(CELLS_AT_ONCE / rows);
    const alone = { ...metadata, num_rows: group.num_rows, row_groups: [group] };
    builder.expectedRows = rows;
    for (let first = 0; rows > 0 && first < columns.length; first += step) {
      await readColumns(columns.slice(first, first + step), rows, { ...options, metadata: alone });
      yield { columns: builder.take(rows), rows: 0 };
    }
    yield { columns: [], rows };
  }
  yield { columns: [], rows: 0 };
});
