// The prediction for one row, with its explanation.

import type { Model, Reason } from "tabfit";
import type { Loaded } from "./data";
import { suits } from "./effects";
import type { Problem } from "./problem";
import { hasProbabilities, positiveOfTwo } from "./scoring";

const MOST_REASONS = 8;

/** A row of a table as typed, or one line of a Vowpal Wabbit or LibSVM file. */
export type Example = Record<string, unknown> | string;

export interface Verdict {
  prediction: unknown;
  /** One for each class, where the loss gives probabilities. */
  probabilities?: number[];
  interval?: { lower: number; upper: number };
  /** Largest first. Of two classes they speak for the positive one, and of more for the predicted. */
  reasons: Reason[];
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
  return (suits(model, data) ? preview : [[]]).map((row) =>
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

export async function judge(
  model: Model,
  example: Example,
  level: number,
  signal: AbortSignal,
): Promise<Verdict> {
  const data =
    typeof example === "string" ? new Blob([example, "\n"]) : [withNumbers(model, example)];
  const warnings: Problem[] = [];
  const onWarning = (warning: Problem) => {
    if (!warnings.some(({ message }) => message === warning.message)) warnings.push(warning);
  };
  const [[prediction], probabilities, [reasons = []], bounds] = await Promise.all([
    model.predict(data, { signal, onWarning }),
    hasProbabilities(model) ? model.predictProba(data, { signal }) : undefined,
    model.reasons(data, { top: MOST_REASONS, signal }),
    model.hasIntervals ? model.predictInterval(data, { level, signal, onWarning }) : undefined,
  ]);
  // The bars keep their sides when an edit changes the answer.
  const sign = prediction === (positiveOfTwo(model) ?? prediction) ? 1 : -1;
  const negligible = Math.abs(reasons[0]?.value ?? 0) / 1000;
  return {
    prediction,
    probabilities: probabilities && [...probabilities],
    interval: bounds && { lower: Number(bounds.lower[0]), upper: Number(bounds.upper[0]) },
    reasons: reasons
      .filter(({ value }) => Math.abs(value) > negligible)
      .map((reason) => ({ ...reason, value: sign * reason.value })),
    warnings,
  };
}
