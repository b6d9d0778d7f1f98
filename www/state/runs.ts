// Finished runs and their models, on screen and in storage.

import { batch, computed, signal } from "@preact/signals";
import { loadModel, type Model } from "tabfit";
import * as database from "../storage/database";
import type { Run } from "../storage/shapes";
import { thin } from "./curve";
import { notify, notifyStorageFailure } from "./notices";
import { toProblem } from "./problem";

/** What is known of a run before it has a model. */
export type RunPlan = Omit<Run, "objective" | "stopReason" | "heldOut" | "report" | "warnings">;

export const MODEL_EXTENSION = ".tabfit";

/** Oldest first. */
export const runs = signal<Run[]>([]);
export const selectedId = signal<string | undefined>(undefined);
export const selected = computed(
  () => runs.value.find((run) => run.id === selectedId.value) ?? runs.value.at(-1),
);

/** The models that storage does not hold, or not yet: leaving would lose them. */
export const unstored = signal<ReadonlyMap<string, Model>>(new Map());

/** Only the last model in use stays in memory; storage has the others. */
let recent: { id: string; model: Promise<Model> } | undefined;

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export function identity(): Pick<Run, "id" | "number" | "createdAt"> {
  const number = Math.max(0, ...runs.value.map((run) => run.number)) + 1;
  return { id: newId(), number, createdAt: Date.now() };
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
  const { objective, stopReason, heldOut, report, warnings, loss } = model;
  const outcome = { objective, stopReason, heldOut, report, warnings, loss };
  return keep({ ...plan, ...outcome, curve: thin(model.history) }, model);
}

async function keep(run: Run, model: Model): Promise<void> {
  batch(() => {
    unstored.value = new Map(unstored.value).set(run.id, model);
    list([run]);
    selectedId.value = run.id;
  });
  recent = { id: run.id, model: Promise.resolve(model) };
  try {
    const saved = await model.save();
    if (!unstored.value.has(run.id)) return; // Deleted meanwhile.
    await database.putRun(run, saved);
    release(run.id);
  } catch (error) {
    notifyStorageFailure(
      `run ${run.number} will be gone when you leave. Download its model to keep it.`,
      error,
    );
  }
}

function list(more: Run[]): void {
  const byId = new Map([...runs.value, ...more].map((run) => [run.id, run]));
  runs.value = [...byId.values()].sort((a, b) => a.createdAt - b.createdAt);
}

function release(id: string): void {
  unstored.value = new Map([...unstored.value].filter(([held]) => held !== id));
}

export async function restoreRuns(): Promise<void> {
  try {
    list(await database.getRuns());
  } catch (error) {
    notifyStorageFailure("runs last only until you leave. Download models to keep them.", error);
  }
}

export async function openModelFile(file: File): Promise<void> {
  try {
    const model = await loadModel(file);
    const { options, loss } = model;
    const plan = { ...identity(), fileName: file.name, options, loss, curve: [] };
    await addRun(plan, model);
  } catch (error) {
    notify({ topic: "open", message: `${file.name} was not opened. ${toProblem(error).message}` });
  }
}

export async function deleteRuns(doomed: Run[]): Promise<void> {
  const undoable: [Run, Model][] = [];
  try {
    for (const run of doomed) {
      // A run whose model is lost or damaged can be deleted too, though not brought back.
      const model = await modelOf(run).catch(() => undefined);
      await database.deleteRun(run.id).catch((error) => {
        if (!unstored.value.has(run.id)) throw error;
      });
      if (model) undoable.push([run, model]);
      runs.value = runs.value.filter(({ id }) => id !== run.id);
      release(run.id);
    }
  } catch (error) {
    notifyStorageFailure("not everything was deleted.", error);
    return;
  }
  const undo = async () => {
    for (const [run, model] of undoable) await keep(run, model);
  };
  notify({
    topic: "deleted",
    message:
      doomed.length > 1 ? `Deleted ${doomed.length} runs.` : `Deleted run ${doomed[0]?.number}.`,
    action: { label: "Undo", run: undo },
  });
}
