// The scores that the page shows, by their usual names and in plain words.

import type { Metrics } from "tabfit";
import { figure, percent } from "./format";

export interface Score {
  key: "accuracy" | "auc" | "logLoss" | "rmse" | "mae" | "r2";
  name: string;
  meaning: string;
  write: (value: number) => string;
}

const decimals = (value: number) => (Math.abs(value) < 5e-4 ? 0 : value).toFixed(3);

const SCORES: Score[] = [
  {
    key: "accuracy",
    name: "Accuracy",
    meaning: "The share of rows that it gets right.",
    write: percent,
  },
  {
    key: "auc",
    name: "AUC",
    meaning: "How well it ranks: 0.5 is chance, 1 is perfect.",
    write: decimals,
  },
  {
    key: "logLoss",
    name: "Log loss",
    meaning: "Punishes sure mistakes. Lower is better.",
    write: figure,
  },
  { key: "mae", name: "MAE", meaning: "The average miss. Lower is better.", write: figure },
  {
    key: "rmse",
    name: "RMSE",
    meaning: "Like MAE, but large misses count for more.",
    write: figure,
  },
  {
    key: "r2",
    name: "R²",
    meaning: "The share of the variation that it explains.",
    write: decimals,
  },
];

export function scoresIn(metrics: Metrics): (Score & { value: string; constant?: string })[] {
  return SCORES.flatMap((score) => {
    const [value, constant] = [metrics[score.key], metrics.baseline?.[score.key]];
    if (value == null) return [];
    const written = constant == null ? undefined : score.write(constant);
    return [{ ...score, value: score.write(value), constant: written }];
  });
}

/** The result in a sentence, beside the constant model's. `rows` says how many rows, and which. */
export function verdict(metrics: Metrics, rows: string): string {
  const { accuracy, mae, baseline } = metrics;
  const opening = `On ${rows}, the model`;
  if (accuracy != null) {
    const guess = baseline?.accuracy;
    const rival =
      guess == null
        ? ""
        : ` Always giving the most common answer is right ${percent(guess)} of the time.`;
    return `${opening} is right ${percent(accuracy)} of the time.${rival}`;
  }
  const rival =
    baseline?.mae == null
      ? ""
      : ` Always giving the same number is off by ${figure(baseline.mae)}.`;
  return `${opening} is off by ${figure(mae)} on average.${rival}`;
}
