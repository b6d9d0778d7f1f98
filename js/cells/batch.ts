// Typed cells, packed by column for their way to Rust. Every table that is not text goes this way.

import { type Failure, invalidFile } from "../errors.js";
import type { DataFormat, Warning } from "../types.js";
import { classOf, isRecord, isWords } from "../values.js";

/** What a cell's value means. src/read/typed.rs has the same list. */
export const Kind = {
  missing: 0,
  number: 1,
  /** The value is a position in `texts`. */
  text: 2,
  /** The same, for what was an array of words. */
  words: 3,
  boolean: 4,
  /** Milliseconds since 1970. */
  instant: 5,
  /** The same on a clock without a zone. */
  localTime: 6,
  /** 12 for 12%. */
  percent: 7,
  /** Bytes, an array of numbers, a function or the like. */
  unusable: 8,
} as const;

/** A number that means more than a number. */
export class Marked {
  constructor(
    readonly kind: typeof Kind.instant | typeof Kind.localTime | typeof Kind.percent,
    readonly value: number,
  ) {}
}

/** A time of day or an amount of time as a CSV file has it, since its column decides which it is. */
export function clock(milliseconds: number): string {
  const size = Math.round(Math.abs(milliseconds));
  const rest = new Date(size % 36e5).toISOString().slice(13, -1).replace(".000", "");
  return `${milliseconds < 0 ? "-" : ""}${`${Math.floor(size / 36e5)}`.padStart(2, "0")}${rest}`;
}

/** An amount of time as pandas writes it to a CSV file, which no column takes for a time of day. */
export function duration(milliseconds: number): string {
  const whole = Math.round(milliseconds);
  const days = Math.floor(whole / 864e5);
  return `${days} days ${days < 0 ? "+" : ""}${clock(whole - days * 864e5)}`;
}

/** Cells of one column. */
export interface PackedCells {
  name: string;
  kinds: Uint8Array<ArrayBuffer>;
  values: Float64Array<ArrayBuffer>;
  texts: string[];
}

/** Further rows of a table. A column that no batch of these rows has is missing in them. */
export interface Batch {
  columns: PackedCells[];
  /** How many rows this batch completes: none, if the next has more columns of the same rows. */
  rows: number;
  /** Whether the columns are named by their positions, and the rows may have titles and a header. */
  isSheet?: boolean | undefined;
  /** How much of the file has been taken. */
  bytes?: number;
  about?: About;
}

/** What the first batch says of its source. */
export interface About {
  format?: DataFormat;
  sheets?: string[];
  /** The one that is read. */
  sheet?: string;
  warnings?: Warning[];
}

/** A batch has about this many cells, so that no thread is held up for long. */
export const BATCH_CELLS = 20_000;
/** An object that is nested deeper is not a cell's value, but leads in a circle or out into the app. */
const MAX_DEPTH = 16;
/** The same for one with more properties in all, at any depth. */
const MAX_PROPERTIES = 100_000;

/** A property of the rows: a column, or the parent of columns with dotted names. */
export class Field {
  readonly #children = new Map<string, Field>();
  #cells?: PackedCells;
  #positions?: Map<string, number>;
  #isListed = false;
  #isUnusable = false;

  constructor(
    readonly name: string,
    private readonly builder: BatchBuilder,
    private readonly depth: number,
  ) {}

  child(key: string): Field {
    let child = this.#children.get(key);
    if (!child) {
      child = new Field(this.depth ? `${this.name}.${key}` : key, this.builder, this.depth + 1);
      this.#children.set(key, child);
    }
    return child;
  }

  /** Sets the field's value in a row of the batch. */
  set(row: number, value: unknown): void {
    if (typeof value === "number") this.#put(row, Kind.number, value);
    else if (typeof value === "string") this.#putText(row, Kind.text, value);
    else if (value === null || value === undefined) this.#isListed = true;
    else if (typeof value === "boolean") this.#put(row, Kind.boolean, Number(value));
    else if (typeof value === "bigint") this.#putInteger(row, value);
    else if (value instanceof Marked) this.#put(row, value.kind, value.value);
    else if (classOf(value) === "Date") this.#put(row, Kind.instant, (value as Date).getTime());
    else if (isWords(value)) this.#putText(row, Kind.words, value.join(" "));
    else if (isPlain(value) && this.#mayOpen(value)) this.#open(row, value);
    else this.#put(row, Kind.unusable, 0);
  }

  /** The same for many rows. */
  setAll(start: number, values: ArrayLike<unknown>): void {
    if (ArrayBuffer.isView(values) && typeof values[0] === "number") {
      const cells = this.#room(start + values.length);
      cells.kinds.fill(Kind.number, start, start + values.length);
      cells.values.set(values as ArrayLike<number>, start);
      return;
    }
    // Numbers among nulls are the usual case, and a call for each would cost more than decoding it.
    let cells: PackedCells | undefined;
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (typeof value === "number") {
        cells ??= this.#room(start + values.length);
        cells.kinds[start + at] = Kind.number;
        cells.values[start + at] = value;
      } else this.set(start + at, value);
    }
  }

  /** Hands over the cells of this field and those below it, and starts anew. */
  take(rows: number, columns: PackedCells[]): void {
    // Where a parent is null, its columns are missing.
    if (this.#cells || (this.#isListed && this.#children.size === 0)) {
      const { kinds, values, ...rest } = this.#room(rows);
      columns.push({ ...rest, kinds: kinds.subarray(0, rows), values: values.subarray(0, rows) });
    }
    this.#cells = this.#positions = undefined;
    this.#isListed = false;
    for (const child of this.#children.values()) child.take(rows, columns);
  }

  #mayOpen(record: Record<string, unknown>): boolean {
    this.#isUnusable ||= this.depth === 1 && propertiesIn(record, 1) > MAX_PROPERTIES;
    return !this.#isUnusable;
  }

  #open(row: number, record: Record<string, unknown>): void {
    this.#isListed = true;
    for (const key of Object.keys(record)) this.child(key).set(row, record[key]);
  }

  /** One that a double would round goes as text, so that a long code keeps every digit. */
  #putInteger(row: number, value: bigint): void {
    const number = Number(value);
    if (Number.isSafeInteger(number)) this.#put(row, Kind.number, number);
    else this.#putText(row, Kind.text, value.toString());
  }

  #putText(row: number, kind: number, text: string): void {
    this.#positions ??= new Map();
    let position = this.#positions.get(text);
    if (position === undefined) {
      position = this.#room(row + 1).texts.push(text) - 1;
      this.#positions.set(text, position);
    }
    this.builder.letters += text.length;
    this.#put(row, kind, position);
  }

  #put(row: number, kind: number, value: number): void {
    const cells = this.#room(row + 1);
    cells.kinds[row] = kind;
    cells.values[row] = value;
  }

  #room(rows: number): PackedCells {
    const old = this.#cells;
    if (old && rows <= old.kinds.length) return old;
    const size = Math.max(2 * (old?.kinds.length ?? 0), rows, this.builder.expectedRows);
    const [kinds, values] = [new Uint8Array(size), new Float64Array(size)];
    kinds.set(old?.kinds ?? []);
    values.set(old?.values ?? []);
    this.#cells = { name: this.name, kinds, values, texts: old?.texts ?? [] };
    return this.#cells;
  }
}

/** The properties of a class's instance, such as a Decimal or a Moment, are not the user's columns. */
function isPlain(value: unknown): value is Record<string, unknown> {
  return (
    isRecord(value) &&
    Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null
  );
}

/** Stops counting once there are too many. */
function propertiesIn(record: Record<string, unknown>, depth: number): number {
  if (depth > MAX_DEPTH) return Number.POSITIVE_INFINITY;
  let count = 0;
  for (const value of Object.values(record)) {
    count += isPlain(value) ? 1 + propertiesIn(value, depth + 1) : 1;
    if (count > MAX_PROPERTIES) break;
  }
  return count;
}

export class BatchBuilder {
  /** Saves growing the columns, if it is known. */
  expectedRows = 0;
  /** Of all text cells so far, repeats included. */
  letters = 0;
  readonly #root = new Field("", this, 0);

  field(name: string): Field {
    return this.#root.child(name);
  }

  /** The columns that were set since the last time. Throws a `Failure`. */
  take(rows: number): PackedCells[] {
    const columns: PackedCells[] = [];
    this.#root.take(rows, columns);
    refuseRepeats(columns.map(({ name }) => name));
    return columns;
  }
}

export function refuseRepeats(names: string[]): void {
  const seen = new Set<string>();
  const column = names.find((name) => seen.size === seen.add(name).size);
  if (column === undefined) return;
  const failure = invalidFile(`Two columns are named "${column}". Rename one of them.`);
  throw { ...failure, column } satisfies Failure;
}
