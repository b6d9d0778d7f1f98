// Reads a file into all that the page shows of it.

import {
  type ColumnSummary,
  type Dataset,
  type ReadOptions,
  type ReadSettings,
  readData,
  type TrainSettings,
} from "tabfit";
import { carriedReadings, isEqual, withChanges } from "./choices";

const PREVIEW_ROWS = 6;
const PREVIEW_BYTES = 65_536;

export interface DataFile {
  name: string;
  /** A promise while a sample is being made. */
  contents: Blob | Promise<Blob>;
  /** Absent for a file on the user's disk. */
  origin?: "paste" | "sample";
  /** Where a sample comes from. */
  credit?: string;
  /** The settings that show a sample at its best. */
  preset?: TrainSettings;
}

export interface Table {
  file: DataFile;
  contents: Blob;
  dataset: Dataset;
}

export interface Overview {
  preview: unknown[][];
  summary: ColumnSummary[];
  /** The first lines of a Vowpal Wabbit or LibSVM file, as written. */
  lines: string[];
}

/** Whether it is a table, and not lines of sparse features. */
export function hasColumns({ format }: Dataset): boolean {
  return format !== "vw" && format !== "libsvm";
}

/** The options of reading, with the name of the sheet even if it was picked automatically. */
export function withSheet(read: ReadSettings, dataset: Dataset): ReadSettings {
  return withChanges(read, { sheet: dataset.read.sheet });
}

/**
 * Whether one is a newer export of the other. Only columns that the files themselves name can show
 * that, so any other file is the same data only if it is the same file.
 */
export function isSameData(a: Table, b: Table): boolean {
  const namesOf = ({ dataset }: Table) => dataset.columns.map(({ name }) => name).sort();
  const isNamed = ({ dataset }: Table) => hasColumns(dataset) && dataset.read.header !== false;
  const isSameFile = a.file.name === b.file.name && a.contents.size === b.contents.size;
  return isEqual(namesOf(a), namesOf(b)) && (isSameFile || (isNamed(a) && isNamed(b)));
}

/** Reads with the corrections of `earlier` data too, if the file then turns out to be the same. */
export async function readTable(
  file: DataFile,
  own: ReadSettings,
  earlier: { table: Table; read: ReadSettings } | undefined,
  watching: Pick<ReadOptions, "signal" | "onProgress">,
): Promise<{ table: Table; read: ReadSettings }> {
  const contents = await file.contents;
  const readWith = async (read: ReadSettings) => {
    const dataset = await readData(contents, { ...read, ...watching });
    return { table: { file, contents, dataset }, read };
  };
  const hasCorrections = earlier && !isEqual(earlier.read, {});
  for (const carried of hasCorrections ? carriedReadings(earlier.read) : []) {
    const tried = await readWith({ ...carried, ...own }).catch(() => undefined);
    if (tried && earlier && isSameData(tried.table, earlier.table)) return tried;
    tried?.table.dataset.dispose();
  }
  return readWith(own);
}

export async function overviewOf({ contents, dataset }: Table): Promise<Overview> {
  const [preview, summary, lines] = await Promise.all([
    dataset.preview(PREVIEW_ROWS),
    dataset.summary(),
    hasColumns(dataset) ? [] : firstLines(contents),
  ]);
  return { preview, summary, lines };
}

/** None where the file is compressed, or not UTF-8. */
async function firstLines(contents: Blob): Promise<string[]> {
  const head = await contents.slice(0, PREVIEW_BYTES).text();
  if (head.includes("\0")) return [];
  const whole = head.split(/[\r\n]/).slice(0, contents.size > PREVIEW_BYTES ? -1 : undefined);
  return whole.filter((line) => /^\s*[^\s#]/.test(line)).slice(0, PREVIEW_ROWS);
}
