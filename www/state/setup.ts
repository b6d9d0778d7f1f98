// What the next run will be: the target, the columns in use, the algorithm and its settings.

import { batch, computed, effect, signal } from "@preact/signals";
import type { Algorithm, OptionNeed, Task, TrainSettings } from "tabfit";
import type { Direction } from "../storage/shapes";
import { choices, choose, NO_CHOICES, withChanges } from "./choices";
import { loaded } from "./data";
import { type Problem, toProblem } from "./problem";
import { type DataFile, hasColumns } from "./reading";
import { type Family, familyOf, ROLES, specOf, takes, valueIn } from "./schema";

/** The share of rows held out unless the user sets one. `auto` makes better splits of its own. */
export const USUAL_SHARE = 0.2;

export const algorithm = signal<Algorithm>("auto");
/** Kept by family, because a step size or penalty that suits trees would ruin a linear solver. */
const tuning = signal<Partial<Record<Family, TrainSettings>>>({});

export const task = signal<Task | undefined>(undefined);
export const taskProblem = signal<Problem | undefined>(undefined);

export const columnNames = computed(() =>
  loaded.value && hasColumns(loaded.value.dataset)
    ? loaded.value.dataset.columns.map(({ name }) => name)
    : [],
);

export const target = computed(
  () => columnNames.value.find((name) => name === choices.value.target) ?? columnNames.value.at(-1),
);

/** The settings as the user has filled them in, for the chosen algorithm. */
export const form = computed<TrainSettings>(() => ({
  ...choices.value.settings,
  ...tuning.value[familyOf(algorithm.value)],
}));

/** In the form, a share of 0 stands for no `validation`. */
function withShare(settings: TrainSettings, chosen: Algorithm): TrainSettings {
  const share = settings.validation ?? (chosen === "auto" ? 0 : USUAL_SHARE);
  return withChanges(settings, { algorithm: chosen, validation: share === 0 ? undefined : share });
}

/** Whether an option means anything beside these others, for the loaded data. */
export function applies(option: string, options: TrainSettings): boolean {
  const spec = specOf(option);
  if (!spec || (spec.type.startsWith("column") && columnNames.value.length === 0)) return false;
  if (spec.type === "label" && task.value?.classes?.length !== 2) return false;
  return takes(options.algorithm ?? "auto", option) && (!spec.needs || isMet(spec.needs, options));
}

function isMet(need: OptionNeed, options: TrainSettings): boolean {
  const dataset = loaded.value?.dataset;
  const holdsOut = options.validation !== undefined || options.algorithm === "auto";
  switch (need.type) {
    case "choice":
      return need.values.includes(
        String(valueIn(options, need.option) ?? specOf(need.option)?.default),
      );
    case "split":
      return holdsOut || [options.l1, options.l2].includes("cv");
    case "validationRows":
      return holdsOut;
    case "namespaces":
      return dataset?.format === "vw";
    case "hashing":
      return dataset?.format === "vw" || !!dataset?.columns.some(({ type }) => type === "text");
    // The form gives a run neither other data to validate on nor a model to go on from.
    case "noValidationData":
      return true;
    case "init":
      return false;
  }
}

/** Without the options that a run would refuse as unused. */
export function usable(options: TrainSettings): TrainSettings {
  return Object.fromEntries(Object.entries(options).filter(([name]) => applies(name, options)));
}

/** The settings on screen, with the algorithm and the share that it holds out. */
export const settings = computed(() => usable(withShare(form.value, algorithm.value)));

/** The columns that have a job other than being learned from, with the option that gives it. */
export const roles = computed(() => {
  const jobs = ROLES.map(({ name }) => [valueIn(settings.value, name), name] as const);
  const all = [...jobs, [target.value, "target"] as const];
  return new Map(all.filter((job): job is [string, string] => typeof job[0] === "string"));
});

export const leftOut = computed(() => {
  const identifiers = new Set(task.value?.identifiers);
  const used = (name: string) => choices.value.ticks.get(name) ?? !identifiers.has(name);
  return columnNames.value.filter((name) => !roles.value.has(name) && !used(name));
});

/** Of two classes, the one that a direction speaks of. */
export const positive = computed(() => settings.value.positive ?? task.value?.positive);

// That one class rises means that the other falls, whatever has made the other one positive.
effect(() => {
  const { directions, directionsOf } = choices.value;
  const [now, classes = []] = [positive.value, task.value?.classes];
  if (now === undefined || now === directionsOf || !classes.includes(now)) return;
  const sign = directionsOf !== undefined && classes.includes(directionsOf) ? -1 : 1;
  const restated = [...directions].map(([name, way]) => [name, (sign * way) as Direction] as const);
  choose({ directions: new Map(restated), directionsOf: now });
});

/** The columns that can be given a direction: the numbers that a model of one score learns from. */
export const directable = computed(() => {
  const hasOneScore = task.value?.link !== "softmax";
  const columns =
    hasOneScore && applies("monotone", settings.value) && loaded.value?.dataset.columns;
  const unused = new Set([...leftOut.value, ...roles.value.keys()]);
  const numbers = (columns || []).filter(
    ({ name, type }) => type === "number" && !unused.has(name),
  );
  return new Set(numbers.map(({ name }) => name));
});

/** The options of a run of this algorithm, from what is on screen and nothing else. */
export function optionsFor(chosen: Algorithm, changes: TrainSettings = {}): TrainSettings {
  const directions = [...choices.value.directions].filter(([name]) => directable.value.has(name));
  const monotone = directions.length > 0 ? Object.fromEntries(directions) : undefined;
  const shown = withChanges(settings.value, { validation: form.value.validation, monotone });
  const options = usable(
    withChanges({ target: target.value, ...withShare(shown, chosen) }, changes),
  );
  // A racer that holds out no rows has no use for a group, which must not become a feature.
  const idle = [...roles.value].filter(([name, role]) => name !== valueIn(options, role));
  const ignore = [...leftOut.value, ...idle.map(([name]) => name)];
  return withChanges(options, { ignore: ignore.length > 0 ? ignore : undefined });
}

/** What Train would run. */
export const nextOptions = computed(() => optionsFor(algorithm.value));

/** How many of the settings on screen differ from the page's defaults. */
export const changedSettings = computed(
  () =>
    Object.keys({ ...NO_CHOICES.settings, ...form.value }).filter(
      (name) =>
        valueIn(form.value, name) !== valueIn(NO_CHOICES.settings, name) &&
        applies(name, settings.value),
    ).length,
);

/** Undefined restores the option's default. */
export function setOption(name: string, value: unknown): void {
  const change = { [name]: value };
  if (name === "algorithm") {
    algorithm.value = value as Algorithm;
  } else if (specOf(name)?.tuning) {
    const family = familyOf(algorithm.value);
    tuning.value = { ...tuning.value, [family]: withChanges(tuning.value[family] ?? {}, change) };
  } else {
    choose({ settings: withChanges<TrainSettings>(choices.value.settings, change) });
  }
}

export function resetSettings(): void {
  batch(() => {
    choose({ settings: NO_CHOICES.settings });
    tuning.value = {};
  });
}

export function setTarget(name: string): void {
  batch(() => {
    choose({ target: name });
    // What was said of the old target's classes says nothing of the new one.
    setOption("positive", undefined);
    if (form.value.loss === "softmax") setOption("loss", undefined);
  });
}

export function setColumnsUsed(names: string[], used: boolean): void {
  const ticks = names.map((name) => [name, used] as const);
  choose({ ticks: new Map([...choices.value.ticks, ...ticks]) });
}

export function setDirection(name: string, direction: Direction | undefined): void {
  const directions = new Map(choices.value.directions);
  if (direction) directions.set(name, direction);
  else directions.delete(name);
  choose({ directions });
}

/** As text, so that the task is asked for again only when one of these options changes. */
const question = computed(() => {
  const { loss, time } = settings.value;
  const jobs = [...roles.value].map(([column, role]) => [role, column]);
  return JSON.stringify({ loss, time, ...Object.fromEntries(jobs) });
});

let asked: Promise<void> = Promise.resolve();

/** Waits until `task`, and so `leftOut`, describe the present data and target. */
export async function whenTaskKnown(): Promise<void> {
  for (let awaited: unknown; awaited !== asked; await awaited) awaited = asked;
}

effect(() => {
  const dataset = loaded.value?.dataset;
  if (!dataset) return;
  const settle = (found?: Task, problem?: Problem) => {
    if (asked !== answer) return;
    task.value = found;
    taskProblem.value = problem;
  };
  const answer: Promise<void> = dataset.task(JSON.parse(question.value)).then(
    (found) => settle(found),
    (error) => settle(undefined, toProblem(error)),
  );
  asked = answer;
});

let previous: DataFile | undefined;

// A sample brings its own algorithm, and takes it along when it goes.
loaded.subscribe((data) => {
  if (data?.file === previous) return;
  task.value = undefined;
  if (data?.file.preset || previous?.preset) {
    algorithm.value = data?.file.preset?.algorithm ?? "auto";
    tuning.value = {};
  }
  previous = data?.file;
});
