// The job at work: one run, or the runs of a race in turn.

import { batch, computed, signal } from "@preact/signals";
import { type Progress, type TrainSettings, train } from "tabfit";
import type { RaceKind, Run } from "../storage/shapes";
import { isEqual, withChanges } from "./choices";
import { thin } from "./curve";
import { lendData, loaded } from "./data";
import { type Plan, planFromForm, planRepeat, planUpdate, type Update } from "./plans";
import { type Problem, toProblem } from "./problem";
import { racers } from "./races";
import { withSheet } from "./reading";
import { addRun, identity, newId, type RunPlan, selected, unstored } from "./runs";
import { valueIn } from "./schema";
import { nextOptions, usable } from "./setup";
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

export interface Failure {
  problem: Problem;
  /** Absent if the job failed before its first run. */
  options?: TrainSettings;
  /** The run that was to be repeated. */
  repeated?: Run;
  update?: Update;
}

type Origin = Pick<Failure, "repeated" | "update">;

export const job = signal<Job | undefined>(undefined);

export const busy = computed(() => !!job.value);

/** Why runs of the last job gave no model. */
export const failures = signal<Failure[]>([]);

const lastMade = signal<string | undefined>(undefined);

// Neither says anything about the next file.
loaded.subscribe(() => {
  failures.value = [];
  lastMade.value = undefined;
});

/** The run that the last job made, while it is still the one on show. */
export const finished = computed(() =>
  lastMade.value === selected.value?.id ? selected.value : undefined,
);

/** The message of a failure that this option must settle, until the option is changed. */
export function faultOf(option: string): string | undefined {
  const now = valueIn(nextOptions.value, option);
  const isAtFault = ({ problem, options, repeated, update }: Failure) =>
    problem.option === option && !repeated && !update && isEqual(valueIn(options, option), now);
  return failures.value.find(isAtFault)?.problem.message;
}

export function startRun(): Promise<void> {
  return startJob(() => planFromForm(() => [nextOptions.value]));
}

export function startRace(kind: RaceKind): Promise<void> {
  return startJob(() => planFromForm(() => racers(kind), { id: newId(), kind }));
}

/** Repeats a run on the open file with its own options, whatever the form holds. */
export function runAgain(run: Run, changes: TrainSettings = {}): Promise<void> {
  const changed = withChanges(run.options, changes);
  // Only another algorithm, loss or share can leave one of the run's options unused.
  const mayRefuse = ["algorithm", "loss", "validation"].some((name) => name in changes);
  const options = mayRefuse ? usable(changed) : changed;
  return startJob((stop) => planRepeat(run, options, stop), { repeated: run });
}

/** Makes a new run that goes on from another's model. */
export function startUpdate(update: Update): Promise<void> {
  return startJob((stop) => planUpdate(update, stop), { update });
}

/** Ends the job, and keeps the model of the run in training. */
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

async function startJob(
  prepare: (stop: AbortSignal) => Promise<Plan | undefined>,
  origin: Origin = {},
): Promise<void> {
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
  const fail = (error: unknown, options?: TrainSettings) => {
    failures.value = [...failures.value, { ...origin, options, problem: toProblem(error) }];
  };
  try {
    const plan = await Promise.race([stopped, prepare(controller.signal)]);
    if (!plan) return;
    const work = runInTurn(plan, controller.signal, fail);
    lendData(work);
    await work;
    if (plan.isOwn) plan.dataset.dispose();
  } catch (error) {
    fail(error);
  } finally {
    job.value = undefined;
  }
}

async function runInTurn(
  { file, contents, dataset, read, entrants, record, init }: Plan,
  stop: AbortSignal,
  fail: (error: unknown, options: TrainSettings) => void,
): Promise<void> {
  const data = {
    rows: dataset.rows,
    bytes: contents.size,
    read: withSheet(read, dataset),
    notOnDisk: file.origin && true,
  };
  const shown = loaded.value;
  for (const [index, options] of entrants.entries()) {
    if (stop.aborted) break;
    const live: RunPlan = {
      ...identity(),
      ...record,
      fileName: file.name,
      data,
      options,
      curve: [],
    };
    const turn = record.race && { at: index + 1, of: entrants.length };
    updateJob({ live, progress: undefined, turn });
    const watcher = watch(live);
    const started = performance.now();
    try {
      const model = await train(dataset, { ...options, init, stop, onProgress: watcher.push });
      watcher.end();
      const seconds = (performance.now() - started) / 1000;
      if (shown === loaded.value) lastMade.value = live.id;
      updateJob({ progress: model.history.at(-1) });
      // Storing is awaited so that it takes no time from the next racer.
      await addRun({ ...live, options: { ...options, seed: model.options.seed }, seconds }, model);
    } catch (error) {
      watcher.end();
      fail(error, options);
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
