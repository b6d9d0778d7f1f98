// An Arrow table as batches. This uses only what the tables of apache-arrow and flechette share.

import type { ArrowTable } from "../types.js";
import { type Batch, BatchBuilder, clock, duration, Kind, Marked, refuseRepeats } from "./batch.js";
import { rowsPerBatch } from "./objects.js";

/** As Arrow's Schema.fbs numbers them. */
const TYPES = {
  dictionary: -1,
  int: 2,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  struct: 13,
  map: 17,
  duration: 18,
  lists: [12, 16, 21, 25, 26],
};

interface ArrowField {
  name: string;
  type: ArrowType;
}

interface ArrowType {
  typeId: number;
  /** Seconds, milliseconds, microseconds or nanoseconds, from 0. */
  unit: number;
  scale: number;
  bitWidth: number;
  timezone?: string | null;
  dictionary: ArrowType;
  children: ArrowField[];
}

export function isArrowTable(source: unknown): source is ArrowTable {
  const table = source as ArrowTable | undefined;
  return typeof table?.getChildAt === "function" && Array.isArray(table.schema?.fields);
}

/** pandas writes the numbers of its rows, if some were dropped or moved, under such a name. */
export const isPandasIndex = (name: string) => /^__index_level_\d+__$/.test(name);

/** The nearest double to these digits, with the point moved left. */
export const decimal = (digits: unknown, scale: number) =>
  scale === 0 ? BigInt(String(digits)) : Number(`${digits}e${-scale}`);

/** A time, counted in thousandths to this power of a second, in milliseconds. */
export function milliseconds(count: unknown, unit: number): number {
  return unit === 0 ? Number(count) * 1000 : Number(count) / 1000 ** (unit - 1);
}

/** From what the libraries give for a value that is not null, to a cell. */
type Convert = (value: never) => unknown;

export const nullable =
  (convert: Convert) =>
  (value: unknown): unknown =>
    value === null || value === undefined ? null : convert(value as never);

function converter(type: ArrowType, hasRawDecimals: boolean): (value: unknown) => unknown {
  const inner = (child: ArrowType) => converter(child, hasRawDecimals);
  if (TYPES.lists.includes(type.typeId)) return nullable((list: Iterable<unknown>) => [...list]);
  switch (type.typeId) {
    case TYPES.dictionary:
      return inner(type.dictionary);
    case TYPES.decimal:
      // flechette has scaled a number already, unless it was asked not to.
      return nullable((value: unknown) =>
        typeof value === "number" && !hasRawDecimals ? value : decimal(value, type.scale),
      );
    case TYPES.date:
      return nullable((day: number | Date) => new Marked(Kind.localTime, Number(day)));
    case TYPES.time:
      return nullable((time) => clock(milliseconds(time, type.unit)));
    case TYPES.timestamp: {
      const kind = type.timezone ? Kind.instant : Kind.localTime;
      return nullable(
        (time) => new Marked(kind, milliseconds(time, typeof time === "bigint" ? type.unit : 1)),
      );
    }
    case TYPES.duration:
      return nullable((span) => duration(milliseconds(span, type.unit)));
    case TYPES.struct: {
      const parts = type.children.map(({ name, type }) => [name, inner(type)] as const);
      return nullable((struct: Record<string, unknown>) =>
        Object.fromEntries(parts.map(([name, convert]) => [name, convert(struct[name])])),
      );
    }
    case TYPES.map: {
      const convert = inner(type.children[0]?.type.children[1]?.type as ArrowType);
      return nullable((map: Iterable<[string, unknown]>) =>
        Object.fromEntries(Array.from(map, ([key, value]) => [key, convert(value)])),
      );
    }
    default:
      return (value) => value;
  }
}

export function* arrowBatches(
  table: ArrowTable,
  { builder = new BatchBuilder(), hasRawDecimals = false } = {},
): Generator<Batch> {
  const fields = table.schema.fields as ArrowField[];
  refuseRepeats(fields.map(({ name }) => name));
  const columns = fields.flatMap(({ name, type }, position) => {
    if (isPandasIndex(name) && type.typeId === TYPES.int) return [];
    const values = (table.getChildAt(position) as Iterable<unknown>)[Symbol.iterator]();
    return { field: builder.field(name), values, convert: converter(type, hasRawDecimals) };
  });
  const { numRows } = table;
  for (let start = 0; start < numRows; start += builder.expectedRows) {
    const rows = Math.min(rowsPerBatch(columns.length), numRows - start);
    builder.expectedRows = rows;
    for (const { field, values, convert } of columns) {
      for (let row = 0; row < rows; row++) field.set(row, convert(values.next().value));
    }
    yield { columns: builder.take(rows), rows };
  }
}
