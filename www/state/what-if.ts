// The prediction for one row, with its explanation.

import type { Model } from "tabfit";
import type { Loaded } from "./data";
import type { Problem } from "./problem";
import { hasProbabilities } from "./scoring";

/** A row of a table as typed, or one line of a Vowpal Wabbit or LibSVM file. */
export type Example = Record<string, unknown> | string;

export interface Verdict {
  prediction: unknown;
  /** One for each class, where the loss gives probabilities. */
  probabilities?: number[];
  /** The score of an average row. With more than two classes, the predicted one's is explained. */
  base: number;
  /** Largest first, without those too small to see. */
  contributions: { column: string; value: number }[];
  warnings: Problem[];
}

/** Rows to start from: the first of the loaded data if it suits the model, or else a blank one. */
export function examplesFor(model: Model, data: Loaded | undefined): Example[] {
  const { dataset, preview = [], lines = [] } = data ?? {};
  if (model.format !== "csv") {
    const blank = model.format === "vw" ? "| " : "0 ";
    return dataset?.format === model.format && lines.length > 0 ? lines : [blank];
  }
  const places = new Map(dataset?.columns.map(({ name }, index) => [name, index]));
  const suits = data && model.columns.every(({ name }) => places.has(name));
  return (suits ? preview : [[]]).map((row) =>
    Object.fromEntries(model.columns.map(({ name }) => [name, row[places.get(name) ?? 0] ?? null])),
  );
}

/** The page shows numbers with a decimal point, even if the model's own file had commas. */
function withNumbers({ columns }: Model, row: Record<string, unknown>): object {
  const cells = columns.map(({ name, type }) => {
    const cell = row[name];
    const isNumber = type === "number" && typeof cell === "string" && cell.trim() !== "";
    return [name, isNumber && Number.isFinite(Number(cell)) ? Number(cell) : cell];
  });
  return Object.fromEntries(cells);
}

export async function judge(model: Model, example: Example, signal: AbortSignal): Promise<Verdict> {
  const data =
    typeof example === "string" ? new Blob([example, "\n"]) : [withNumbers(model, example)];
  const warnings: Problem[] = [];
  const { classes } = model;
  const [predictions, probabilities, { columns, base, values }] = await Promise.all([
    model.predict(data, { signal, onWarning: (warning) => warnings.push(warning) }),
    hasProbabilities(model) ? model.predictProba(data, { signal }) : undefined,
    model.explain(data, { signal }),
  ]);
  const prediction = predictions[0];
  // Two classes have one score, the last's.
  const score = base.length > 1 ? (classes as unknown[]).indexOf(prediction) : 0;
  const all = columns
    .map((column, index) => ({ column, value: values[score * columns.length + index] ?? 0 }))
    .sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
  const negligible = Math.abs(all[0]?.value ?? 0) / 1000;
  const contributions = all.filter(({ value }) => Math.abs(value) > negligible);
  return {
    prediction,
    probabilities: probabilities && [...probabilities],
    base: base[score] ?? 0,
    contributions,
    warnings,
  };
}
