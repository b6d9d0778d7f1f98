// The job at work: one run, or the runs of a race in turn.

import { batch, computed, signal } from "@preact/signals";
import { type Progress, type TrainSettings, train } from "tabfit";
import type { RaceKind, Run } from "../storage/shapes";
import { thin } from "./curve";
import { type Loaded, lendData, loaded, whenRead } from "./data";
import { type Problem, toProblem } from "./problem";
import { racers } from "./races";
import { addRun, identity, newId, type RunPlan, selected, unstored } from "./runs";
import { algorithm, optionsFor, task, whenTaskKnown } from "./setup";
import { throttled } from "./throttle";

export interface Job {
  controller: AbortController;
  stopping?: boolean;
  /** The run in training. There is none while the job waits for its file. */
  live?: RunPlan;
  progress?: Progress;
  /** Which of a race's runs this is, from 1. */
  turn?: { at: number; of: number };
}

export const job = signal<Job | undefined>(undefined);

export const busy = computed(() => !!job.value);

/** Why runs of the last job gave no model. */
export const failures = signal<{ options: TrainSettings; problem: Problem }[]>([]);

// They say nothing about the next file.
loaded.subscribe(() => {
  failures.value = [];
});

const lastMade = signal<{ id: string; data: Loaded } | undefined>(undefined);

/** The run that the last job made, while it and its data are still the ones on show. */
export const finished = computed(() => {
  const { id, data } = lastMade.value ?? {};
  return data === loaded.value && id === selected.value?.id ? selected.value : undefined;
});

export function startRun(): Promise<void> {
  return startJob(() => [optionsFor(algorithm.value)]);
}

export function startRace(kind: RaceKind): Promise<void> {
  return startJob(() => racers(kind), { id: newId(), kind });
}

/** Ends the job, and keeps the best model so far. */
export function stop(): void {
  job.value?.controller.abort();
  updateJob({ stopping: true });
}

export function guardLeaving(): void {
  addEventListener("beforeunload", (event) => {
    if (job.value || unstored.value.size > 0) event.preventDefault();
  });
}

function updateJob(changes: Partial<Job>): void {
  if (job.value) job.value = { ...job.value, ...changes };
}

async function startJob(plan: () => TrainSettings[], race?: Run["race"]): Promise<void> {
  if (job.value) return;
  const controller = new AbortController();
  const stopped = new Promise<undefined>((resolve) => {
    controller.signal.addEventListener("abort", () => resolve(undefined));
  });
  batch(() => {
    job.value = { controller };
    failures.value = [];
    lastMade.value = undefined;
  });
  try {
    const data = await Promise.race([whenRead(), stopped]);
    if (!data) return;
    await whenTaskKnown();
    const work = runInTurn(data, plan(), controller.signal, race);
    lendData(work);
    await work;
  } finally {
    job.value = undefined;
  }
}

async function runInTurn(
  source: Loaded,
  entrants: TrainSettings[],
  stop: AbortSignal,
  race: Run["race"],
): Promise<void> {
  const { file, contents, dataset, read } = source;
  const data = { rows: dataset.rows, bytes: contents.size, read };
  const common = { fileName: file.name, data, loss: task.value?.loss ?? "", race, curve: [] };
  for (const [index, options] of entrants.entries()) {
    if (stop.aborted) break;
    const plan: RunPlan = { ...identity(), ...common, options };
    const turn = race && { at: index + 1, of: entrants.length };
    updateJob({ live: plan, progress: undefined, turn });
    const watcher = watch(plan);
    const started = performance.now();
    try {
      const model = await train(dataset, { ...options, stop, onProgress: watcher.push });
      watcher.end();
      const seconds = (performance.now() - started) / 1000;
      lastMade.value = { id: plan.id, data: source };
      updateJob({ progress: model.history.at(-1) });
      // Storing is awaited so that it takes no time from the next racer.
      await addRun({ ...plan, options: { ...options, seed: model.options.seed }, seconds }, model);
    } catch (error) {
      watcher.end();
      failures.value = [...failures.value, { options, problem: toProblem(error) }];
    }
  }
}

/** Gathers a run's progress, and shows it a few times a second. */
function watch(plan: RunPlan): { push(progress: Progress): void; end(): void } {
  const history: Progress[] = [];
  const screen = throttled((progress: Progress) =>
    updateJob({ live: { ...plan, curve: thin(history) }, progress }),
  );
  return {
    push(progress) {
      history.push(progress);
      screen.push(progress);
    },
    end: screen.end,
  };
}
