// What a model shows of itself on the open data: its columns' effects, and its coefficients' errors.

import type { Effect, Estimate, Label, Model, ModelColumn } from "tabfit";
import type { Loaded } from "./data";
import type { Problem } from "./problem";
import { busy } from "./training";

const MOST_EFFECTS = 6;
/** A column with less importance than this has no effect worth a plot. */
const LEAST_IMPORTANCE = 0.01;
const FINENESS = { points: 30, sample: 1000 };

export interface ColumnEffect extends Effect {
  column: ModelColumn;
}

/** Whether the data has every column that the model needs. */
export function suits(model: Model, data: Loaded | undefined): data is Loaded {
  const names = new Set(data?.dataset.columns.map(({ name }) => name));
  return !!data && model.format === "csv" && model.columns.every(({ name }) => names.has(name));
}

/** Work that can wait takes no time from a run, whose seconds are compared. */
function whenIdle(signal: AbortSignal): Promise<void> {
  let unsubscribe: () => void;
  return new Promise<void>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    unsubscribe = busy.subscribe((isBusy) => isBusy || resolve());
  }).finally(() => unsubscribe());
}

/** The effects of the most important columns, on the prediction or on the chance of a class. */
export async function effectsOf(
  model: Model,
  { dataset }: Loaded,
  of: Label | undefined,
  signal: AbortSignal,
): Promise<ColumnEffect[]> {
  await whenIdle(signal);
  const columns = (await model.importance({ limit: 1 / LEAST_IMPORTANCE }))
    .filter(({ value }) => value >= LEAST_IMPORTANCE)
    .flatMap(({ column }) => model.columns.find(({ name }) => name === column) ?? [])
    .filter(({ type }) => type !== "text");
  const effects: ColumnEffect[] = [];
  for (const column of columns.slice(0, MOST_EFFECTS)) {
    const effect = await model.effect(dataset, column.name, { ...FINENESS, class: of, signal });
    effects.push({ ...effect, column });
  }
  return effects;
}

/** Whether it is a linear model whose coefficients could have standard errors, but for a penalty. */
export function isRegression({ kind, format, link, columns }: Model): boolean {
  const isTable = format === "csv" && columns.every(({ type }) => type !== "text");
  return kind === "linear" && isTable && link !== "softmax" && link !== "margin";
}

export function isPenalised({ options: { l1, l2 } }: Model): boolean {
  return !!l1 || l2 !== 0;
}

export interface Inference {
  rows: Estimate[];
  warnings: Problem[];
}

export async function inferenceOf(
  model: Model,
  { dataset }: Loaded,
  signal: AbortSignal,
): Promise<Inference> {
  await whenIdle(signal);
  const warnings: Problem[] = [];
  const onWarning = (warning: Problem) => warnings.push(warning);
  return { rows: await model.summary(dataset, { signal, onWarning }), warnings };
}
