// Finished runs and their models, on screen, in storage and in other tabs.

import { batch, computed, effect, signal } from "@preact/signals";
import { loadModel, type Model } from "tabfit";
import * as database from "../storage/database";
import { getSelectedRun, putSelectedRun } from "../storage/session";
import type { Run } from "../storage/shapes";
import { thin } from "./curve";
import { type Loaded, loaded, meansOpenSheet } from "./data";
import { isShown, notify, notifyStorageFailure } from "./notices";
import { toProblem } from "./problem";
import { queue } from "./queue";

/** What is known of a run before it has a model. */
export type RunPlan = Omit<Run, "objective" | "stopReason" | "heldOut" | "report" | "warnings">;

export const MODEL_EXTENSION = ".tabfit";

/** Oldest first. */
export const runs = signal<Run[]>([]);
export const selectedId = signal(getSelectedRun());
export const selected = computed(
  () => runs.value.find((run) => run.id === selectedId.value) ?? runs.value.at(-1),
);

effect(() => {
  if (selected.value) putSelectedRun(selected.value.id);
});

/** The models that storage does not hold, or not yet: leaving would lose them. */
export const unstored = signal<ReadonlyMap<string, Model>>(new Map());

/** Only the last model in use stays in memory; storage has the others. */
let recent: { id: string; model: Promise<Model> } | undefined;

/** A deleted run keeps its number, since Undo may bring it back. */
let highestNumber = 0;

/** What Undo would bring back. */
let deleted: [Run, Model][] = [];

const inTurn = queue();

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export function identity(): Pick<Run, "id" | "number" | "createdAt"> {
  return { id: newId(), number: highestNumber + 1, createdAt: Date.now() };
}

/** The open data, if it is the file that the run learned from. */
export function dataOf({ fileName, data }: Run): Loaded | undefined {
  const open = loaded.value;
  const isSameFile = open?.file.name === fileName && open.contents.size === data?.bytes;
  return isSameFile && meansOpenSheet(data.read) ? open : undefined;
}

export function modelOf({ id }: Run): Promise<Model> {
  const held = unstored.peek().get(id);
  if (held) return Promise.resolve(held);
  if (recent?.id !== id) recent = { id, model: loadStored(id) };
  return recent.model;
}

async function loadStored(id: string): Promise<Model> {
  try {
    const saved = await database.getModel(id);
    if (!saved) throw new Error("This model is no longer in the browser's storage.");
    return await loadModel(saved);
  } catch (error) {
    if (recent?.id === id) recent = undefined;
    throw error;
  }
}

export function addRun(plan: RunPlan, model: Model): Promise<void> {
  const { objective, stopReason, heldOut, report, warnings, loss, target } = model;
  const outcome = { objective, stopReason, heldOut, report, warnings, loss, times: target?.times };
  return batch(() => {
    selectedId.value = plan.id;
    return keep({ ...plan, ...outcome, curve: thin(model.history) }, model);
  });
}

/** Gives a run another model, such as one with a new threshold. */
export async function reviseRun({ id }: Run, model: Model, changes: Partial<Run>): Promise<void> {
  const run = listed(id);
  if (run) await keep({ ...run, ...changes }, model);
}

function keep(run: Run, model: Model): Promise<void> {
  recent = { id: run.id, model: Promise.resolve(model) };
  batch(() => {
    unstored.value = new Map(unstored.value).set(run.id, model);
    list([run]);
  });
  return inTurn(() => store(run.id, model)).catch((error) =>
    notifyStorageFailure(
      `run ${run.number} will be gone when you leave. Download its model to keep it.`,
      error,
    ),
  );
}

async function store(id: string, model: Model): Promise<void> {
  // It may be revised or deleted while it waits.
  const isLatest = () => unstored.value.get(id) === model;
  const run = listed(id);
  if (!run || !isLatest()) return;
  const number = await database.putRun(run, await model.save());
  batch(() => {
    if (number !== run.number) list([{ ...(listed(id) ?? run), number }]);
    if (isLatest()) release(id);
  });
}

function listed(id: string): Run | undefined {
  return runs.value.find((run) => run.id === id);
}

function list(more: Run[]): void {
  highestNumber = Math.max(highestNumber, ...more.map(({ number }) => number));
  const byId = new Map([...runs.value, ...more].map((run) => [run.id, run]));
  batch(() => {
    runs.value = [...byId.values()].sort((a, b) => a.createdAt - b.createdAt);
    // So that the next run of another tab does not take the selection.
    selectedId.value = selected.value?.id;
  });
}

function unlist(id: string): void {
  batch(() => {
    runs.value = runs.value.filter((run) => run.id !== id);
    selectedId.value = selected.value?.id;
    release(id);
  });
}

function release(id: string): void {
  unstored.value = new Map([...unstored.value].filter(([held]) => held !== id));
}

export async function restoreRuns(): Promise<void> {
  database.onChangeElsewhere((change) => {
    if (change.store === "runs") inTurn(() => followOtherTab(change.id));
  });
  try {
    await inTurn(async () => list(await database.getRuns()));
  } catch (error) {
    notifyStorageFailure("runs last only until you leave. Download models to keep them.", error);
  }
}

async function followOtherTab(id: string): Promise<void> {
  const run = await database.getRun(id);
  if (recent?.id === id) recent = undefined;
  if (!run) unlist(id);
  // A revision of this tab's own is about to be stored over it.
  else if (!unstored.value.has(id)) list([run]);
}

export async function openModelFile(file: File): Promise<void> {
  try {
    const model = await loadModel(file);
    const { options, loss } = model;
    const plan = { ...identity(), fileName: file.name, options, loss, curve: [] };
    await addRun({ ...plan, decision: decisionIn(model) }, model);
  } catch (error) {
    notify({ topic: "open", message: `${file.name} was not opened. ${toProblem(error).message}` });
  }
}

function decisionIn({ options: { threshold: rule }, threshold, positive }: Model): Run["decision"] {
  if (rule === undefined || threshold === undefined || positive === undefined) return undefined;
  return { threshold, positive, costs: typeof rule === "object" ? rule : undefined };
}

/** Undo brings back all that has been deleted since its notice appeared. */
export function deleteRuns(doomed: Run[]): Promise<void> {
  return inTurn(async () => {
    if (!isShown("deleted")) deleted = [];
    try {
      for (const run of doomed) if (listed(run.id)) await deleteRun(run);
    } catch (error) {
      notifyStorageFailure("not everything was deleted.", error);
    }
    const [first, ...others] = deleted.map(([run]) => run.number);
    if (first === undefined) return;
    notify({
      topic: "deleted",
      message: others.length > 0 ? `Deleted ${deleted.length} runs.` : `Deleted run ${first}.`,
      action: { label: "Undo", run: undoDeleting },
    });
  });
}

async function deleteRun(run: Run): Promise<void> {
  // A run whose model is lost or damaged can be deleted too, though not brought back.
  const model = await modelOf(run).catch(() => undefined);
  await database.deleteRun(run.id).catch((error) => {
    if (!unstored.value.has(run.id)) throw error;
  });
  if (model) deleted.push([run, model]);
  unlist(run.id);
}

function undoDeleting(): void {
  batch(() => {
    for (const [run, model] of deleted.splice(0)) {
      selectedId.value = run.id;
      keep(run, model);
    }
  });
}
