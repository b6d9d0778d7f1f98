// The cells of one sheet.

import { Kind, Marked } from "../../cells/batch.js";
import type { Visitor } from "./archive.js";
import { RichText, type SheetEntry, unescaped, type Workbook } from "./workbook.js";

/** Excel's own limits. */
const [MAX_ROWS, MAX_COLUMNS] = [1 << 20, 1 << 14];

export interface Sheet {
  /** From the sheet's first row and column, with holes where it is empty. */
  rows: (unknown[] | undefined)[];
  /** The cells, such as "C4", whose formulas have no stored result. */
  uncomputed: string[];
  merged: string[];
}

/** The row and the column, from 0, of a cell such as "C4". */
export function placeOf(reference: string): [number, number] {
  let [column, at] = [0, 0];
  for (; reference.charCodeAt(at) >= 65; at++) column = 26 * column + reference.charCodeAt(at) - 64;
  const row = Number(reference.slice(at));
  if (
    column >= 1 &&
    column <= MAX_COLUMNS &&
    Number.isInteger(row) &&
    row >= 1 &&
    row <= MAX_ROWS
  ) {
    return [row - 1, column - 1];
  }
  throw new Error(`no sheet has a cell ${reference.slice(0, 20)}`);
}

class SheetVisitor implements Visitor {
  readonly sheet: Sheet = { rows: [], uncomputed: [], merged: [] };
  readonly #rich = new RichText();
  #filledRows = 0;
  // A row or a cell that does not say where it is follows the last.
  #row = -1;
  #column = -1;
  #cell: Record<string, string | undefined> = {};
  #stored = "";
  #isFormula = false;

  constructor(
    private readonly workbook: Workbook,
    private readonly enoughRows: number,
  ) {}

  open(name: string, attributes: () => Record<string, string | undefined>): void {
    if (name === "c") {
      this.#cell = attributes();
      this.#stored = "";
      this.#isFormula = false;
      if (this.#cell.r) [this.#row, this.#column] = placeOf(this.#cell.r);
      else this.#column++;
    } else if (name === "row") {
      [this.#row] = placeOf(`A${attributes().r ?? this.#row + 2}`);
      this.#column = -1;
    } else if (name === "mergeCell") this.sheet.merged.push(attributes().ref ?? "");
    else this.#rich.open(name);
  }

  close(name: string, text: string): void {
    if (name === "v") this.#stored = text;
    else if (name === "f") this.#isFormula = true;
    else if (name === "c") this.#keep(this.#value());
    else this.#rich.close(name, text);
  }

  isDone(): boolean {
    return this.#filledRows >= this.enoughRows;
  }

  #value(): unknown {
    const { t: type = "n", s: style = 0, r: reference } = this.#cell;
    const [stored, inline] = [this.#stored, this.#rich.take()];
    if (type === "inlineStr") return inline;
    if (type === "str") return unescaped(stored);
    if (stored === "") {
      if (this.#isFormula) this.sheet.uncomputed.push(reference ?? `A${this.#row + 1}`);
      return undefined;
    }
    // Whichever error it is, it is missing, and its row is not empty.
    if (type === "e") return "#N/A";
    if (type === "b") return stored === "1" || stored === "true";
    const number = type === "d" ? isoTime(stored) : Number(stored);
    if (Number.isNaN(number) || (type === "s" && !(number in this.workbook.texts))) {
      throw new Error(`row ${this.#row + 1} has a cell that cannot be read`);
    }
    if (type === "s") return this.workbook.texts[number];
    if (type === "d") return new Marked(Kind.localTime, number);
    return this.workbook.meanings[Number(style)]?.(number) ?? number;
  }

  #keep(value: unknown): void {
    if (value === undefined || value === "") return;
    const { rows } = this.sheet;
    if (!rows[this.#row]) this.#filledRows++;
    const cells = rows[this.#row] ?? [];
    cells[this.#column] = value;
    rows[this.#row] = cells;
  }
}

/** A date, a time or both, on a clock without a zone. */
function isoTime(text: string): number {
  const whole = /^\d\d:/.test(text) ? `1970-01-01T${text}` : text;
  return Date.parse(/T[\d:.]*$/.test(whole) ? `${whole}Z` : whole);
}

/** Reads a sheet, or at least `enoughRows` of its rows that are not empty. */
export async function readSheet(
  workbook: Workbook,
  { path }: SheetEntry,
  enoughRows = Number.POSITIVE_INFINITY,
): Promise<Sheet> {
  const visitor = new SheetVisitor(workbook, enoughRows);
  await workbook.archive.visit(path, visitor);
  return visitor.sheet;
}

/** A cell that is merged downwards is the value of each of its rows, and not of further columns. */
export function fillMerged({ rows, merged }: Sheet): void {
  for (const range of merged) {
    const [first = "", last = first] = range.split(":");
    const [[top, column], [bottom]] = [placeOf(first), placeOf(last)];
    const value = rows[top]?.[column];
    for (let row = top + 1; value !== undefined && row <= bottom && row < rows.length; row++) {
      const cells = rows[row];
      // Merged ranges never overlap.
      if (cells?.[column] !== undefined) break;
      if (cells) cells[column] = value;
    }
  }
}
