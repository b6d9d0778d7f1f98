// The data on the bench, and the file that is on its way there.

import { batch, computed, signal } from "@preact/signals";
import type { Dataset, ReadProgress, ReadSettings } from "tabfit";
import type { Choices } from "../storage/shapes";
import { choices, forOtherData, hasAnyChoice, NO_CHOICES, withChanges } from "./choices";
import { type Problem, toProblem } from "./problem";
import {
  type DataFile,
  isSameData,
  type Overview,
  overviewOf,
  readTable,
  type Table,
} from "./reading";
import { throttled } from "./throttle";

/** Data that was open, with all that it takes to open it again. */
export interface Former {
  file: DataFile;
  choices: Choices;
  replaced?: Former;
}

export interface Loaded extends Table, Overview {
  /** The data whose place this took. */
  replaced?: Former;
  /** Whether it took that data's choices too. */
  inherits?: boolean;
}

interface Request {
  file: DataFile;
  /** The user's corrections. `dataset.read` has what was worked out as well. */
  read: ReadSettings;
  /** How it was when it was last open. */
  former?: Former;
}

export interface Attempt extends Request {
  progress?: ReadProgress;
  problem?: Problem;
}

/** It stays until another file has been read whole, so a bad file costs nothing. */
export const loaded = signal<Loaded | undefined>(undefined);

/** The file being read, or the one that could not be. */
export const attempt = signal<Attempt | undefined>(undefined);

/** The corrections that the next run will use: a run waits for any that are being applied. */
export const corrections = computed(() => {
  const { file, read, problem } = attempt.value ?? {};
  return read && !problem && file === loaded.value?.file ? read : choices.value.read;
});

let reading: { controller: AbortController; succeeded: Promise<boolean> } | undefined;

/** Settles when the current dataset is no longer in use. */
let lent: Promise<unknown> = Promise.resolve();

export function openFile(file: DataFile, read: ReadSettings = {}): Promise<boolean> {
  return open({ file, read });
}

export function reopen(former: Former): void {
  open({ file: former.file, read: former.choices.read, former });
}

/** Reads the open file again with some options changed. Undefined means "work it out". */
export function correct(changes: ReadSettings): void {
  if (!loaded.value) return;
  const { file, dataset } = loaded.value;
  const { sheet = dataset.read.sheet } = corrections.value;
  // Another sheet is another table, which the corrections of this one may not fit.
  const isOther = "sheet" in changes && changes.sheet !== sheet;
  openFile(file, withChanges(isOther ? {} : corrections.value, changes));
}

/** Whether these options name the open sheet, or leave it to be picked as that one was. */
export function meansOpenSheet({ sheet }: ReadSettings): boolean {
  return sheet === loaded.value?.dataset.read.sheet || sheet === choices.value.read.sheet;
}

/** Tries a file that could not be read once more. */
export function retry({ file, read, former }: Attempt, changes: ReadSettings): void {
  open({ file, read: withChanges(read, changes), former });
}

/** Drops the choices that the open data took from the data before it. */
export function startAfresh({ file, replaced }: Loaded): void {
  const { sheet } = choices.value.read;
  const read = file === replaced?.file ? withChanges<ReadSettings>({}, { sheet }) : {};
  reopen({ file, choices: { ...forOtherData(choices.value), read }, replaced });
}

export function cancelReading(): void {
  reading?.controller.abort();
  attempt.value = undefined;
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

function open(request: Request): Promise<boolean> {
  reading?.controller.abort();
  attempt.value = request;
  const controller = new AbortController();
  reading = { controller, succeeded: load(request, controller.signal) };
  return reading.succeeded;
}

function isCorrection({ file, read }: Request): boolean {
  return file === loaded.value?.file && meansOpenSheet(read);
}

async function load(request: Request, signal: AbortSignal): Promise<boolean> {
  const { file, former } = request;
  const progress = throttled((progress: ReadProgress) => {
    if (!signal.aborted) attempt.value = { ...request, progress };
  });
  const isNew = !former && !isCorrection(request);
  const earlier = isNew && loaded.value && { table: loaded.value, read: choices.value.read };
  let unused: Dataset | undefined;
  try {
    const watching = { signal, onProgress: progress.push };
    const { table, read } = await readTable(file, request.read, earlier || undefined, watching);
    unused = table.dataset;
    const overview = await overviewOf(table);
    signal.throwIfAborted();
    unused = loaded.value?.dataset;
    const { made, ...history } = succession(request, table);
    batch(() => {
      loaded.value = { ...table, ...overview, ...history };
      choices.value = { ...made, read };
      attempt.value = undefined;
    });
    return true;
  } catch (error) {
    if (!signal.aborted) attempt.value = { ...request, problem: toProblem(error) };
    return false;
  } finally {
    progress.end();
    lent.then(() => unused?.dispose());
  }
}

/** The choices that a table starts with, and what it remembers of the data before it. */
function succession(
  request: Request,
  table: Table,
): { made: Choices } & Pick<Loaded, "replaced" | "inherits"> {
  const { file, former } = request;
  const [before, made] = [loaded.value, choices.value];
  if (former) return { made: former.choices, replaced: former.replaced };
  const isSame = !!before && isSameData(table, before);
  if (before && isCorrection(request)) {
    const { replaced, inherits } = before;
    return isSame ? { made, replaced, inherits } : { made: forOtherData(made), replaced };
  }
  const replaced = before && { file: before.file, choices: made, replaced: before.replaced };
  if (file.preset) {
    const { algorithm, ...preset } = file.preset;
    return { made: { ...NO_CHOICES, settings: { ...NO_CHOICES.settings, ...preset } }, replaced };
  }
  if (!before) return { made };
  if (!isSame) return { made: forOtherData(made), replaced };
  // The target must not change because the columns come in another order.
  const [last, lastNow] = [before, table].map(({ dataset }) => dataset.columns.at(-1)?.name);
  const target = made.target ?? (last === lastNow ? undefined : last);
  return { made: { ...made, target }, replaced, inherits: hasAnyChoice(made) };
}
