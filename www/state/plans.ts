// What a job trains, and on which data: the form's runs, a run again, or a run with more rows.

import { type Model, type ReadSettings, readData, type TrainSettings } from "tabfit";
import type { Run } from "../storage/shapes";
import { choices, isEqual, withChanges } from "./choices";
import { whenRead } from "./data";
import { type SheetChoice, SheetNeeded } from "./problem";
import { type Table, withSheet } from "./reading";
import { dataOf, modelOf } from "./runs";
import { ROLES, valueIn } from "./schema";
import { task, whenTaskKnown } from "./setup";

export interface Plan extends Table {
  read: ReadSettings;
  /** Whether the dataset was read for this job alone. */
  isOwn?: boolean;
  entrants: TrainSettings[];
  /** What its runs record, beside their data and options. */
  record: Pick<Run, "loss" | "race" | "updates" | "decision">;
  init?: Model;
}

/** A file of new rows for a run's model. */
export interface Update {
  run: Run;
  file: File;
  read: ReadSettings;
  /** What was offered, in case the chosen sheet turns out to be the wrong one. */
  sheets?: SheetChoice;
}

export async function planFromForm(
  entrants: () => TrainSettings[],
  race?: Run["race"],
): Promise<Plan | undefined> {
  const data = await whenRead();
  if (!data) return undefined;
  await whenTaskKnown();
  const record = { loss: task.value?.loss ?? "", race };
  return { ...data, read: choices.value.read, entrants: entrants(), record };
}

/** An update would need its earlier run's model too. */
export function canRepeat(run: Run): boolean {
  return !!dataOf(run) && run.updates === undefined;
}

/** The run reads its file as it did before, whatever has been corrected since. */
export async function planRepeat(
  run: Run,
  options: TrainSettings,
  signal: AbortSignal,
): Promise<Plan | undefined> {
  const [data, read] = [dataOf(run), run.data?.read];
  if (!data || !read) return undefined;
  const isOwn = !isEqual(read, withSheet(choices.value.read, data.dataset));
  const dataset = isOwn ? await readData(data.contents, { ...read, signal }) : data.dataset;
  const record = { loss: options.loss ?? run.loss };
  return { ...data, dataset, read, isOwn, entrants: [options], record };
}

/** A model from another tool does not say which column it predicts. */
export function canUpdate({ data, options }: Run): boolean {
  return !!data || options.target !== undefined;
}

/** Every new row is learned from, and the model passes on its own settings. */
export async function planUpdate(update: Update, signal: AbortSignal): Promise<Plan> {
  const { run, file } = update;
  const sheets = update.read.sheet === undefined && (await sheetsInDoubt(update, signal));
  if (sheets) throw new SheetNeeded(sheets);
  const init = await modelOf(run);
  const readWith = async (read: ReadSettings) => {
    return { read, dataset: await readData(file, { ...read, like: init, signal }) };
  };
  // The model knows how to read a cell, but not how the user's files are laid out.
  const { format, delimiter, header, encoding } = run.data?.read ?? {};
  const layout = withChanges<ReadSettings>({}, { format, delimiter, header, encoding });
  const reading = await readWith(update.read).catch((error) =>
    readWith({ ...layout, ...update.read }).catch(() => Promise.reject(error)),
  );
  const jobs = ROLES.filter(({ needs }) => needs?.type !== "split");
  const columns = Object.fromEntries(jobs.map(({ name }) => [name, valueIn(run.options, name)]));
  return {
    ...reading,
    file: { name: file.name, contents: file },
    contents: file,
    isOwn: true,
    entrants: [withChanges<TrainSettings>(columns, { algorithm: run.options.algorithm })],
    record: { loss: run.loss, updates: run.number, decision: run.decision },
    init,
  };
}

/** Nothing if only one sheet can be meant. Reading the file in earnest will report any fault. */
async function sheetsInDoubt(
  { run, file, read }: Update,
  signal: AbortSignal,
): Promise<SheetChoice | undefined> {
  // A workbook is a zip file, and no other is worth reading twice.
  const start = await file
    .slice(0, 2)
    .text()
    .catch(() => "");
  if (start !== "PK") return undefined;
  const dataset = await readData(file, { ...read, signal }).catch(() => undefined);
  dataset?.dispose();
  if (!dataset?.sheets) return undefined;
  const [names, picked] = [[...dataset.sheets], String(dataset.read.sheet)];
  const likeliest = names.find((name) => name === run.data?.read.sheet) ?? picked;
  const hasOthers = dataset.warnings.some(({ option }) => option === "sheet");
  return hasOthers || likeliest !== picked ? { names, likeliest } : undefined;
}
