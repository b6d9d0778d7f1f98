// What the next run will be: the target, the columns in use, the algorithm and its settings.

import { batch, computed, signal } from "@preact/signals";
import {
  type Algorithm,
  type OptionChoice,
  type OptionNeed,
  type OptionSpec,
  optionSchema,
  type Task,
  type TrainSettings,
} from "tabfit";
import { type DataFile, hasColumns, type Loaded, loaded, withChanges } from "./data";
import { type Problem, toProblem } from "./problem";

type Family = "auto" | "trees" | "linear";

/** A fixed seed gives every run the same held-out rows, so that their scores compare. */
const DEFAULTS: TrainSettings = { seed: 1 };

/** The share of rows held out unless the user sets one. `auto` makes better splits of its own. */
export const USUAL_SHARE = 0.2;

export const algorithm = signal<Algorithm>("auto");
const chosenTarget = signal<string | undefined>(undefined);
const problemSettings = signal(DEFAULTS);
/** Kept by family, because a step size or penalty that suits trees would ruin a linear solver. */
const tuning = signal<Partial<Record<Family, TrainSettings>>>({});
/** The user's own decisions on columns, which outrank the leaving out of identifiers. */
const columnChoices = signal<ReadonlyMap<string, boolean>>(new Map());

export const task = signal<Task | undefined>(undefined);
export const taskProblem = signal<Problem | undefined>(undefined);

export const columnNames = computed(() =>
  loaded.value && hasColumns(loaded.value.dataset)
    ? loaded.value.dataset.columns.map(({ name }) => name)
    : [],
);

export const target = computed(
  () => columnNames.value.find((name) => name === chosenTarget.value) ?? columnNames.value.at(-1),
);

/** The columns that have a job other than being learned from, with the option that gives it. */
export const roles = computed(() => {
  const { weight, offset, group } = problemSettings.value;
  const jobs = Object.entries({ weight, offset, group, target: target.value });
  return new Map(jobs.map(([role, column]) => [column, role]));
});

export const leftOut = computed(() => {
  const identifiers = new Set(task.value?.identifiers);
  const used = (name: string) => columnChoices.value.get(name) ?? !identifiers.has(name);
  return columnNames.value.filter((name) => !roles.value.has(name) && !used(name));
});

function specOf(name: string): OptionSpec {
  return optionSchema.train.find((spec) => spec.name === name) as OptionSpec;
}

export function choicesOf(option: string): OptionChoice[] {
  const spec = specOf(option);
  return spec.type === "choice" ? spec.choices : [];
}

function takes(chosen: Algorithm, option: string): boolean {
  const { algorithms } = specOf(option);
  return algorithms.length === 0 || algorithms.includes(chosen);
}

export function familyOf(chosen: Algorithm): Family {
  if (chosen === "auto") return "auto";
  return takes(chosen, "leaves") ? "trees" : "linear";
}

/** The settings as the user has filled them in. */
export function formOf(chosen: Algorithm): TrainSettings {
  return { ...problemSettings.value, ...tuning.value[familyOf(chosen)] };
}

/** The settings in force. In the form, a share of 0 stands for no `validation`. */
export function settingsOf(chosen: Algorithm): TrainSettings {
  const form = formOf(chosen);
  const share = form.validation ?? (chosen === "auto" ? 0 : USUAL_SHARE);
  return withChanges(form, { validation: share === 0 ? undefined : share });
}

/** Whether an option means anything for this algorithm, these settings and the loaded data. */
export function applies(option: string, chosen: Algorithm, settings: TrainSettings): boolean {
  const { type, needs } = specOf(option);
  if (type.startsWith("column") && columnNames.value.length === 0) return false;
  return takes(chosen, option) && (!needs || isMet(needs, { ...settings, algorithm: chosen }));
}

function isMet(need: OptionNeed, settings: TrainSettings): boolean {
  const dataset = loaded.value?.dataset;
  switch (need.type) {
    case "choice": {
      const value = settings[need.option as keyof TrainSettings] ?? specOf(need.option).default;
      return need.values.includes(String(value));
    }
    case "split":
    case "validationRows":
      return settings.validation !== undefined || settings.algorithm === "auto";
    case "namespaces":
      return dataset?.format === "vw";
    case "hashing":
      return dataset?.format === "vw" || !!dataset?.columns.some(({ type }) => type === "text");
    // The page gives a run neither other data to validate on nor a model to go on from.
    case "noValidationData":
      return true;
    case "init":
      return false;
  }
}

/** The options of a run, without the settings that it would refuse as unused. */
export function optionsFor(chosen: Algorithm, changes: TrainSettings = {}): TrainSettings {
  const settings = withChanges(settingsOf(chosen), changes);
  const used = Object.entries(settings).filter(([name]) => applies(name, chosen, settings));
  const ignore = leftOut.value.length > 0 ? leftOut.value : undefined;
  return withChanges<TrainSettings>(
    { target: target.value, ignore, algorithm: chosen },
    Object.fromEntries(used),
  );
}

/** How many of the settings in force differ from the page's defaults. */
export const changedSettings = computed(() => {
  const [form, settings] = [formOf(algorithm.value), settingsOf(algorithm.value)];
  const names = Object.keys({ ...DEFAULTS, ...form }) as (keyof TrainSettings)[];
  return names.filter(
    (name) => form[name] !== DEFAULTS[name] && applies(name, algorithm.value, settings),
  ).length;
});

/** Undefined restores the option's default. */
export function setOption(name: string, value: unknown): void {
  const change = { [name]: value };
  if (!specOf(name).tuning) {
    problemSettings.value = withChanges<TrainSettings>(problemSettings.value, change);
    refreshTask();
  } else {
    const family = familyOf(algorithm.value);
    tuning.value = { ...tuning.value, [family]: withChanges(tuning.value[family] ?? {}, change) };
  }
}

export function resetSettings(): void {
  batch(() => {
    problemSettings.value = DEFAULTS;
    tuning.value = {};
  });
  refreshTask();
}

export function setTarget(name: string): void {
  chosenTarget.value = name;
  // It said that the old target's numbers were classes, which says nothing of the new one.
  if (problemSettings.value.loss === "softmax") setOption("loss", undefined);
  refreshTask();
}

export function setColumnsUsed(names: string[], used: boolean): void {
  const choices = names.map((name) => [name, used] as const);
  columnChoices.value = new Map([...columnChoices.value, ...choices]);
}

let asked: Promise<void> = Promise.resolve();

/** Waits until `task`, and so `leftOut`, describe the present data and target. */
export async function whenTaskKnown(): Promise<void> {
  for (let awaited: unknown; awaited !== asked; await awaited) awaited = asked;
}

function refreshTask(): void {
  const dataset = loaded.value?.dataset;
  if (!dataset) return;
  const { loss, weight, offset, group, time } = optionsFor("auto");
  const options = withChanges<TrainSettings>(
    {},
    { target: target.value, loss, weight, offset, group, time },
  );
  const settle = (found?: Task, problem?: Problem) => {
    if (asked !== question) return;
    task.value = found;
    taskProblem.value = problem;
  };
  const question: Promise<void> = dataset.task(options).then(
    (found) => settle(found),
    (error) => settle(undefined, toProblem(error)),
  );
  asked = question;
}

let previous: { file: DataFile; columns: string } | undefined;

/** Choices outlive a file only when the next has the same columns, as a newer export would. */
function adopt({ file, dataset }: Loaded): void {
  const columns = JSON.stringify([dataset.format, columnNames.value]);
  const isNewFile = file !== previous?.file;
  if (previous && columns !== previous.columns) {
    const { seed, timeLimit } = problemSettings.value;
    problemSettings.value = withChanges<TrainSettings>({}, { seed, timeLimit });
    chosenTarget.value = undefined;
    columnChoices.value = new Map();
  }
  if (isNewFile && (file.preset || previous?.file.preset)) {
    const { algorithm: preferred = "auto", ...settings } = file.preset ?? {};
    algorithm.value = preferred;
    problemSettings.value = { ...DEFAULTS, ...settings };
    tuning.value = {};
  }
  previous = { file, columns };
  task.value = undefined;
  refreshTask();
}

loaded.subscribe((data) => data && adopt(data));
