// Excel workbooks. This chooses a sheet and gives its cells; Rust finds the table among them.

import { rowsPerBatch } from "../cells/objects.js";
import type { Failure } from "../errors.js";
import type { Warning } from "../types.js";
import { serve } from "./serve.js";
import { Archive } from "./xlsx/archive.js";
import { fillMerged, placeOf, readSheet, type Sheet } from "./xlsx/sheet.js";
import { openWorkbook, type SheetEntry, type Workbook } from "./xlsx/workbook.js";

/** The rows of a sheet that show whether it holds a table. */
const SAMPLED_ROWS = 100;

const listed = (sheets: SheetEntry[]) =>
  sheets
    .slice(0, 10)
    .map(({ name }) => `"${name}"`)
    .join(", ") + (sheets.length > 10 ? " and more" : "");

/** The rows with several values. A label such as "Author:" before one value is a cover's. */
function tableRows({ rows }: Sheet): number {
  const filled = Object.values(rows).map((cells) => Object.values(cells ?? []));
  const isLabelled = (cells: unknown[]) => cells.length === 2 && /:\s*$/.test(String(cells[0]));
  return filled.filter((cells) => cells.length > 1 && !isLabelled(cells)).length;
}

function namedSheet({ sheets }: Workbook, wanted: unknown): SheetEntry {
  const found =
    typeof wanted === "number" ? sheets[wanted] : sheets.find(({ name }) => name === wanted);
  if (found) return found;
  const message = `\`sheet\` is ${JSON.stringify(wanted)}, but the workbook's sheets are ${listed(sheets)}. Give a name, or a position from 0.`;
  throw { code: "invalidOption", message, option: "sheet" } satisfies Failure;
}

/** The first visible sheet that holds a table, or failing that the one with the most rows. */
async function firstTable(workbook: Workbook, warnings: Warning[]): Promise<SheetEntry> {
  const samples = [];
  for (const entry of workbook.sheets) {
    const sheet = await readSheet(workbook, entry, SAMPLED_ROWS);
    const rows = entry.isHidden ? 0 : Object.keys(sheet.rows).length;
    samples.push({ entry, rows, isTable: rows > 0 && tableRows(sheet) > 1 });
  }
  const [first, ...others] = samples.filter(({ isTable }) => isTable).map(({ entry }) => entry);
  if (!first) return samples.reduce((best, next) => (next.rows > best.rows ? next : best)).entry;
  if (others.length > 0) {
    const message = `The sheet "${first.name}" was read, but there are also tables in ${listed(others)}. Set \`sheet\` to settle it.`;
    warnings.push({ code: "ambiguous", message, option: "sheet" });
  }
  return first;
}

/** A program that wrote the workbook may have left its formulas for Excel to work out. */
function noteUncomputed({ rows, uncomputed }: Sheet, warnings: Warning[]): void {
  if (uncomputed.length === 0) return;
  let message = `Formulas without a stored result count as missing: ${uncomputed.length} in all, first in ${uncomputed[0]}.`;
  const lastRow = rows.length - 1;
  const isLabelAlone = Object.values(rows[lastRow] ?? []).length === 1;
  const [firstRow] = placeOf(uncomputed[0] as string);
  if (isLabelAlone && firstRow === lastRow) {
    message += ` Row ${lastRow + 1}, which has only a label beside them, was passed over.`;
    rows.pop();
  }
  message += " Open the workbook in a spreadsheet program, and save it.";
  warnings.push({ code: "strayValues", message });
}

serve("Excel workbook", async function* (file, builder, wanted) {
  const workbook = await openWorkbook(await Archive.open(file));
  if (!workbook) return;
  const warnings: Warning[] = [];
  const entry =
    wanted == null ? await firstTable(workbook, warnings) : namedSheet(workbook, wanted);
  const sheet = await readSheet(workbook, entry);
  noteUncomputed(sheet, warnings);
  fillMerged(sheet);
  const sheets = workbook.sheets.map(({ name }) => name);
  yield { columns: [], rows: 0, isSheet: true, about: { sheets, sheet: entry.name, warnings } };

  const { rows } = sheet;
  const used = new Set<string>();
  for (const cells of Object.values(rows)) for (const at of Object.keys(cells ?? [])) used.add(at);
  file.checkExpansion("cells", rows.length * used.size);
  for (let start = 0; start < rows.length; start += builder.expectedRows) {
    const count = Math.min(rowsPerBatch(used.size), rows.length - start);
    builder.expectedRows = count;
    for (const column of used) {
      const [field, at] = [builder.field(column), Number(column)];
      for (let row = 0; row < count; row++) field.set(row, rows[start + row]?.[at]);
    }
    yield { columns: builder.take(count), rows: count, isSheet: true };
  }
});
