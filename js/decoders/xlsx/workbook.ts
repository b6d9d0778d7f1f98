// What a workbook's sheets share: their list, the texts, and what each style makes of a number.

import { isDateFormat, isPercentFormat } from "numfmt";
import { clock, Kind, Marked } from "../../cells/batch.js";
import type { Archive, Visitor } from "./archive.js";

export interface SheetEntry {
  name: string;
  path: string;
  isHidden: boolean;
}

/** From a stored number to the cell that the user sees. */
type Meaning = (stored: number) => unknown;

export interface Workbook {
  archive: Archive;
  sheets: SheetEntry[];
  texts: string[];
  /** By the position of the style. */
  meanings: (Meaning | undefined)[];
}

/** Gives undefined for an archive that is no workbook. */
export async function openWorkbook(archive: Archive): Promise<Workbook | undefined> {
  const main = (await archive.relations("")).find(({ type }) => type === "officeDocument");
  if (!main || !archive.has(main.path)) return undefined;
  const relations = await archive.relations(main.path);
  const pathOf = (part: string) => relations.find(({ type }) => type === part)?.path;
  const sheets: SheetEntry[] = [];
  let from1904 = false;
  await archive.visit(main.path, {
    open(element, attributes) {
      const { name = "", id, state = "visible", date1904 } = attributes();
      if (element === "workbookPr") from1904 ||= date1904 === "1" || date1904 === "true";
      const part = element === "sheet" ? relations.find((found) => found.id === id) : undefined;
      if (part) sheets.push({ name, path: part.path, isHidden: state !== "visible" });
    },
  });
  if (sheets.length === 0) return undefined;
  const [texts, styles] = [pathOf("sharedStrings"), pathOf("styles")];
  const formats = styles ? await numberFormats(archive, styles) : [];
  return {
    archive,
    sheets,
    texts: texts ? await sharedTexts(archive, texts) : [],
    meanings: formats.map((format) => meaningOf(format, from1904)),
  };
}

/** Joins the runs of a text, without the hints on how to pronounce it. */
export class RichText implements Visitor {
  #text = "";
  #isHint = false;

  open(name: string): void {
    this.#isHint ||= name === "rPh";
  }

  close(name: string, text: string): void {
    if (name === "rPh") this.#isHint = false;
    else if (name === "t" && !this.#isHint) this.#text += text;
  }

  take(): string {
    const text = unescaped(this.#text);
    this.#text = "";
    return text;
  }
}

/** Excel writes a carriage return as _x000D_. */
export function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/g, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
}

async function sharedTexts(archive: Archive, path: string): Promise<string[]> {
  const texts: string[] = [];
  const rich = new RichText();
  await archive.visit(path, {
    open: (name) => rich.open(name),
    close: (name, text) => (name === "si" ? texts.push(rich.take()) : rich.close(name, text)),
  });
  return texts;
}

/** Stands for a format that is built in (ECMA-376, 18.8.30), as far as it gives a meaning. */
function builtIn(id: number): string {
  const isDate =
    (id >= 14 && id <= 22) ||
    (id >= 27 && id <= 36) ||
    (id >= 45 && id <= 47) ||
    (id >= 50 && id <= 58);
  if (isDate) return "yyyy-mm-dd";
  return id === 9 || id === 10 ? "0%" : "General";
}

async function numberFormats(archive: Archive, path: string): Promise<string[]> {
  const custom = new Map<number, string | undefined>();
  const formats: string[] = [];
  let list = "";
  await archive.visit(path, {
    open(name, attributes) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(name)) list = name;
      const { numFmtId = 0, formatCode } = attributes();
      const id = Number(numFmtId);
      if (list === "numFmts" && name === "numFmt") custom.set(id, formatCode);
      if (list === "cellXfs" && name === "xf") formats.push(custom.get(id) ?? builtIn(id));
    },
  });
  return formats;
}

function meaningOf(format: string, from1904: boolean): Meaning | undefined {
  if (isDateFormat(format)) {
    const isSpan = /\[(h+|m+|s+)\]/i.test(format);
    // Such a cell counts in minutes, as it does in the CSV file that Excel saves.
    if (isSpan && /^\[h+\]:m+(;|$)/i.test(format)) {
      return (days) => clock(6e4 * Math.round(1440 * days)).slice(0, -":00".length);
    }
    return (days) =>
      isSpan || (days >= 0 && days < 1)
        ? clock(864e5 * days)
        : new Marked(Kind.localTime, Math.round(864e5 * (days - epoch(days, from1904))));
  }
  // Excel keeps 15 digits, and 100 x 0.07 is not quite 7.
  if (isPercentFormat(format)) {
    return (share) => new Marked(Kind.percent, Number((100 * share).toPrecision(15)));
  }
  // A code, such as a postal one, that is shown with its leading zeros.
  if (!/^00+$/.test(format)) return undefined;
  return (code) => (/^\d+$/.test(`${code}`) ? `${code}`.padStart(format.length, "0") : code);
}

/** The number that stands for 1 January 1970, to a date with this one. */
function epoch(days: number, from1904: boolean): number {
  if (from1904) return 24_107;
  // Excel counts a 29 February 1900.
  return days >= 1 && days < 60 ? 25_568 : 25_569;
}
