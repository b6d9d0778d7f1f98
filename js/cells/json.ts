// JSON and JSON Lines as batches. An array of rows, and lines, are parsed a row at a time.

import { type Failure, invalidFile, reasonOf } from "../errors.js";
import { isRecord } from "../values.js";
import type { Batch } from "./batch.js";
import { JsonSplitter, type JsonValue } from "./json-splitter.js";
import { columnBatches, isColumns, RowPacker } from "./objects.js";

/** Whether a text opens as JSON does. It takes two characters that are not white space. */
export function isJson(start: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*[[\]{])/.test(start);
}

/** Python writes NaN and Infinity, and a double would round a long code. */
const NEEDS_QUOTES = /[:,[]\s*-?(\d{16}|NaN|Infinity)/;
const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;

function respelled(token: string): string {
  if (token === "NaN") return "null";
  if (token.endsWith("Infinity")) return token.replace("Infinity", "1e999");
  return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}

function parse({ text, line }: JsonValue): unknown {
  try {
    return JSON.parse(NEEDS_QUOTES.test(text) ? text.replace(TOKENS, respelled) : text);
  } catch (thrown) {
    const message = `The JSON that starts on line ${line} is not valid (${reasonOf(thrown)}).`;
    throw { ...invalidFile(message), line } satisfies Failure;
  }
}

/** Packs rows that are all objects, or all arrays. The arrays are a sheet, which may have a header. */
class JsonRows {
  readonly #packer = new RowPacker();
  #isSheet?: boolean;

  *add(row: unknown, line: number): Generator<Batch> {
    this.#isSheet ??= Array.isArray(row);
    if (!(this.#isSheet ? Array.isArray(row) : isRecord(row))) {
      const message = `The rows of a JSON file must all be objects, or all be arrays, but the JSON from line ${line} has another value among them.`;
      throw { ...invalidFile(message), line } satisfies Failure;
    }
    const full = this.#packer.add(row as Record<string, unknown>);
    if (full) yield { ...full, isSheet: this.#isSheet };
  }

  take(): Batch {
    return { ...this.#packer.take(), isSheet: this.#isSheet };
  }
}

export async function* jsonBatches(texts: AsyncIterable<string>): AsyncGenerator<Batch> {
  const splitter = new JsonSplitter();
  const rows = new JsonRows();
  // Each waits for the next, since an object that stands alone may be a whole table.
  let last: JsonValue | undefined;
  let count = 0;
  for await (const text of texts) {
    for (const value of splitter.push(text)) {
      if (last) yield* rows.add(parse(last), last.line);
      last = value;
      count++;
    }
  }
  splitter.finish();
  if (last) {
    const value = parse(last);
    const isAlone = count === 1 && !splitter.isArray && isRecord(value);
    const table = isAlone ? tableIn(value) : [value];
    if (!Array.isArray(table)) return yield* columnBatches(table);
    for (const row of table) yield* rows.add(row, last.line);
  }
  yield rows.take();
}

const isRows = (value: unknown): value is unknown[] => Array.isArray(value) && isRecord(value[0]);

function isNumbered(value: unknown): value is Record<string, unknown> {
  const keys = isRecord(value) ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => /^\d+$/.test(key));
}

/** The rows or columns of a file that is one object, as APIs and pandas's `orient`s write them. */
function tableIn(
  document: Record<string, unknown>,
): unknown[] | Record<string, ArrayLike<unknown>> {
  const { columns, data, schema } = document;
  const values = Object.values(document);
  if (Array.isArray(columns) && Array.isArray(data) && Array.isArray(data[0])) {
    return [columns.map(String), ...data];
  }
  if (isRecord(schema) && isRows(data)) {
    const rows = data as Record<string, unknown>[];
    const hasRowNumbers = `${schema.primaryKey}` === "index" && Number.isInteger(rows[0]?.index);
    return hasRowNumbers ? rows.map(({ index: _, ...cells }) => cells) : rows;
  }
  if (isNumbered(document) && values.every(isRecord)) return values;
  if (values.length > 0 && values.every(isNumbered)) {
    const labels = [...new Set(values.flatMap(Object.keys))];
    const cells = (name: string) => labels.map((at) => (document[name] as typeof document)[at]);
    return Object.fromEntries(Object.keys(document).map((name) => [name, cells(name)]));
  }
  if (isColumns(document) && !values.every(isRows)) {
    const lengths = new Set(values.map((cells) => (cells as unknown[]).length));
    if (lengths.size === 1 || !values.some(isRows)) return document;
  }
  const tables = rowsWithin(document, "");
  if (tables.length <= 1) return tables[0]?.rows ?? [document];
  const [first, second] = tables.map(({ path }) => `"${path}"`);
  throw invalidFile(
    `The JSON holds several arrays of rows, such as ${first} and ${second}. Parse it, and pass the one that you want.`,
  );
}

/** The arrays of objects among an object's properties, and theirs. */
function rowsWithin(parent: object, prefix: string): { path: string; rows: unknown[] }[] {
  return Object.entries(parent).flatMap(([key, value]) => {
    if (isRows(value)) return { path: prefix + key, rows: value };
    return isRecord(value) && !prefix ? rowsWithin(value, `${key}.`) : [];
  });
}
