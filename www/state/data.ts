// The data on the bench, and the file that is on its way there.

import { batch, signal } from "@preact/signals";
import {
  type ColumnSummary,
  type Dataset,
  type ReadProgress,
  type ReadSettings,
  readData,
  type TrainSettings,
} from "tabfit";
import { type Problem, toProblem } from "./problem";
import { throttled } from "./throttle";

const PREVIEW_ROWS = 6;
const PREVIEW_BYTES = 65_536;

export interface DataFile {
  name: string;
  /** A promise while a sample is being made. */
  contents: Blob | Promise<Blob>;
  /** Where a sample comes from. */
  credit?: string;
  /** The settings that show a sample at its best. */
  preset?: TrainSettings;
}

export interface Loaded {
  file: DataFile;
  contents: Blob;
  /** The user's corrections. `dataset.read` has what was worked out as well. */
  read: ReadSettings;
  dataset: Dataset;
  preview: unknown[][];
  summary: ColumnSummary[];
  /** The first lines of a Vowpal Wabbit or LibSVM file, as written. */
  lines: string[];
}

export interface Attempt {
  file: DataFile;
  read: ReadSettings;
  progress?: ReadProgress;
  problem?: Problem;
}

/** It stays until another file has been read whole, so a bad file costs nothing. */
export const loaded = signal<Loaded | undefined>(undefined);

/** The file being read, or the one that could not be. */
export const attempt = signal<Attempt | undefined>(undefined);

let reading: { controller: AbortController; succeeded: Promise<boolean> } | undefined;

/** Settles when the current dataset is no longer in use. */
let lent: Promise<unknown> = Promise.resolve();

/** Whether it is a table, and not lines of sparse features. */
export function hasColumns({ format }: Dataset): boolean {
  return format !== "vw" && format !== "libsvm";
}

export function openFile(file: DataFile, read: ReadSettings = {}): void {
  reading?.controller.abort();
  attempt.value = { file, read };
  const controller = new AbortController();
  reading = { controller, succeeded: load(file, read, controller.signal) };
}

export function cancelReading(): void {
  reading?.controller.abort();
  attempt.value = undefined;
}

/** Reads a file again with some options changed. Undefined means "work it out". */
export function reread({ file, read }: Attempt, changes: ReadSettings): void {
  openFile(file, withChanges(read, changes));
}

export function withChanges<T extends object>(options: T, changes: T): T {
  const entries = Object.entries({ ...options, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as T;
}

/** The data, once any reading is over. Undefined if that reading fails or is cancelled. */
export async function whenRead(): Promise<Loaded | undefined> {
  while (attempt.value && !attempt.value.problem) {
    const awaited = reading;
    if (!(await awaited?.succeeded) && reading === awaited) return undefined;
  }
  return loaded.value;
}

/** Keeps the dataset alive until `work` settles, even if another file replaces it. */
export function lendData(work: Promise<unknown>): void {
  lent = Promise.allSettled([lent, work]);
}

/** None where the file is compressed, or not UTF-8. */
async function firstLines(contents: Blob): Promise<string[]> {
  const head = await contents.slice(0, PREVIEW_BYTES).text();
  if (head.includes("\0")) return [];
  const whole = head.split(/[\r\n]/).slice(0, contents.size > PREVIEW_BYTES ? -1 : undefined);
  return whole.filter((line) => /^\s*[^\s#]/.test(line)).slice(0, PREVIEW_ROWS);
}

async function load(file: DataFile, read: ReadSettings, signal: AbortSignal): Promise<boolean> {
  const progress = throttled((progress: ReadProgress) => {
    if (!signal.aborted) attempt.value = { file, read, progress };
  });
  let unused: Dataset | undefined;
  try {
    const contents = await file.contents;
    const dataset = await readData(contents, { ...read, signal, onProgress: progress.push });
    unused = dataset;
    const [preview, summary, lines] = await Promise.all([
      dataset.preview(PREVIEW_ROWS),
      dataset.summary(),
      hasColumns(dataset) ? [] : firstLines(contents),
    ]);
    signal.throwIfAborted();
    unused = loaded.value?.dataset;
    batch(() => {
      loaded.value = { file, contents, read, dataset, preview, summary, lines };
      attempt.value = undefined;
    });
    return true;
  } catch (error) {
    if (!signal.aborted) attempt.value = { file, read, problem: toProblem(error) };
    return false;
  } finally {
    progress.end();
    lent.then(() => unused?.dispose());
  }
}
