// The scores that the page shows, by their usual names and in plain words.

import type { Label, Metrics, Model } from "tabfit";
import { chance, figure, outOfOne, percent } from "./format";
import { amountText, type Times } from "./time";

interface Score {
  key: keyof Metrics;
  name: string;
  /** `yes` names the positive class. Without one, a score is the mean over the classes. */
  meaning: (yes?: string) => string;
  write: (value: number, times?: Times) => string;
  /** A constant guess says one class only, so it is no rival here. */
  unrivalled?: boolean;
}

const share = (value: number) => percent(value);

const SCORES: Score[] = [
  {
    key: "accuracy",
    name: "Accuracy",
    meaning: () => "The share of rows that it gets right.",
    write: share,
  },
  {
    key: "precision",
    name: "Precision",
    meaning: (yes) => `How often it is right when it says ${yes ?? "a class, on average"}.`,
    write: share,
    unrivalled: true,
  },
  {
    key: "recall",
    name: "Recall",
    meaning: (yes) =>
      yes
        ? `The share of the ${yes} rows that it finds.`
        : "The share of a class that it finds, on average.",
    write: share,
    unrivalled: true,
  },
  {
    key: "f1",
    name: "F1",
    meaning: () => "Precision and recall in one. 1 is perfect.",
    write: outOfOne,
    unrivalled: true,
  },
  {
    key: "auc",
    name: "AUC",
    meaning: () => "How well it ranks: 0.5 is chance, 1 is perfect.",
    write: outOfOne,
  },
  {
    key: "averagePrecision",
    name: "Average precision",
    meaning: () => "Precision over all thresholds. It suits a rare class.",
    write: outOfOne,
  },
  {
    key: "logLoss",
    name: "Log loss",
    meaning: () => "Punishes sure mistakes. Lower is better.",
    write: figure,
  },
  {
    key: "mae",
    name: "MAE",
    meaning: () => "The average miss. Lower is better.",
    write: amountText,
  },
  {
    key: "rmse",
    name: "RMSE",
    meaning: () => "Like MAE, but large misses count for more.",
    write: amountText,
  },
  {
    key: "r2",
    name: "R²",
    meaning: () => "The share of the variation that it explains.",
    write: outOfOne,
  },
  {
    key: "deviance",
    name: "Deviance",
    meaning: () => "The miss as the loss measures it. Lower is better.",
    write: figure,
  },
];

/** What the scores are about. */
export interface Subject {
  classes?: Model["classes"];
  /** Of a target that is a date. */
  times?: Times;
}

export function subjectOf({ classes, target }: Model): Subject {
  return { classes, times: classes ? undefined : target?.times };
}

function positiveName({ positiveIndex }: Metrics, { classes }: Subject): string | undefined {
  if (positiveIndex == null) return undefined;
  return classes ? `“${classes[positiveIndex]}”` : "positive";
}

export function scoresIn(metrics: Metrics, subject: Subject = {}) {
  return SCORES.flatMap(({ key, name, meaning, write, unrivalled }) => {
    const text = (value: unknown) =>
      typeof value === "number" ? write(value, subject.times) : undefined;
    const value = text(metrics[key]);
    const constant = unrivalled ? undefined : text(metrics.baseline?.[key]);
    return value ? { name, value, constant, meaning: meaning(positiveName(metrics, subject)) } : [];
  });
}

/** The result in a few sentences, beside the constant model's. `rows` says how many, and which. */
export function verdict(metrics: Metrics, rows: string, subject: Subject): string {
  const { accuracy, recall, mae, loss, baseline, weighted } = metrics;
  const { times } = subject;
  const opening = `On ${rows}${weighted ? ", counted by their weights" : ""}, the model`;
  const sentences = (...all: (string | false)[]) => all.filter(Boolean).join(" ");
  if (accuracy != null) {
    const [found, yes] = [recall ? percent(recall) : "none", positiveName(metrics, subject)];
    return sentences(
      `${opening} is right ${percent(accuracy)} of the time.`,
      baseline?.accuracy != null &&
        `Always giving the most common answer is right ${percent(baseline.accuracy)} of the time.`,
      recall != null && !!yes && `The model finds ${found} of the ${yes} rows.`,
    );
  }
  if (mae == null) return `${opening} has a loss of ${figure(loss)}.`;
  return sentences(
    `${opening} is off by ${amountText(mae, times)} on average.`,
    baseline?.mae != null &&
      `Always giving the same ${times ? "answer" : "number"} is off by ${amountText(baseline.mae, times)}.`,
  );
}

export function decisionText(positive: Label, threshold: number): string {
  return `The model says “${positive}” from a probability of ${chance(threshold)}.`;
}

/** What the weights and reasons of a model that predicts a number add up to. */
export function rawScoreName({ link }: Model): string {
  if (link === "identity") return "the prediction";
  return `the ${link === "log" ? "log" : "log odds"} of the prediction`;
}

/** Of two classes the package's weights speak for the last, and the page's for the positive one. */
export function weightSign({ classes, positive, link }: Model): 1 | -1 {
  return classes && link !== "softmax" && positive === classes[0] ? -1 : 1;
}
