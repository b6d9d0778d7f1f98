// The page's plain words for the package's terms.

import type { Model, OptionSpec, TrainSettings } from "tabfit";
import type { RunPlan } from "../state/runs";

const OPTION_LABELS: Record<string, string> = {
  delimiter: "Separator",
  header: "First row holds names",
  decimal: "Decimal mark",
  missing: "Missing-value markers",
  skipRows: "Lines to skip at the top",
  skipFooter: "Rows to skip at the bottom",
  validation: "Share held out",
  weight: "Weight column",
  offset: "Offset column",
  group: "Group column",
  time: "Time column",
  timeLimit: "Time limit (s)",
  l1: "L1 penalty",
  l2: "L2 penalty",
  topK: "Top K",
  bits: "Hash bits",
  exportable: "Must export to",
  exposure: "Exposure column",
  positive: "Positive class",
  monotone: "Direction",
  headerRows: "Rows in the header",
  labelWeights: "Labels have weights",
};

/** What a message means by an option that has no field of its own. */
export const OPTION_PHRASES = new Map([
  ["ignore", "the tick boxes under Data"],
  ["features", "the ticked columns"],
  ["types", "the preview under Data"],
  ["init", "the earlier run"],
  ["level", "level"],
  ["threshold", "the threshold"],
]);

/** Where the page does what a function or a member of the package does. */
export const PLACES = new Map([
  ["stop", "Stop"],
  ["evaluate", "Score a file"],
  ["objective", "Objective"],
  ["heldOut", "Score"],
  ["importance", "Importance"],
  ["coefficients", "Coefficients"],
  ["summary", "Table of coefficients"],
  ["effect", "Effects"],
]);

/** Options without a label of their own are spelled out: learningRate is "Learning rate". */
export function optionLabel(name: string): string {
  const spelled = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return OPTION_LABELS[name] ?? spelled.charAt(0).toUpperCase() + spelled.slice(1);
}

export const FORMAT_NAMES: Record<string, string> = {
  csv: "CSV",
  vw: "Vowpal Wabbit",
  libsvm: "LibSVM",
  xlsx: "Excel workbook",
  json: "JSON",
  parquet: "Parquet",
  arrow: "Arrow",
};

const VALUE_NAMES: Record<string, string> = {
  ...FORMAT_NAMES,
  ",": "Comma",
  ".": "Point",
  ";": "Semicolon",
  "\t": "Tab",
  "|": "Bar",
  " ": "Space",
  dmy: "Day first",
  mdy: "Month first",
  true: "Yes",
  false: "No",
  lightgbm: "LightGBM",
  onnx: "ONNX",
};

export function valueName(value: unknown, spec?: OptionSpec): string {
  if (value === false && spec?.type === "columnOrFalse") return "None";
  const isUsersText = spec?.type.startsWith("column") || spec?.type === "label";
  const text = String(value);
  return !isUsersText && Object.hasOwn(VALUE_NAMES, text) ? (VALUE_NAMES[text] as string) : text;
}

export const STOP_REASONS: Record<Model["stopReason"], string> = {
  converged: "Converged",
  iterations: "Finished",
  earlyStopping: "No more gain",
  timeLimit: "Time limit",
  stopped: "Stopped",
};

export function methodName({ algorithm = "auto", selector }: TrainSettings): string {
  return algorithm === "cd" && selector ? `cd ${selector}` : algorithm;
}

export function runName(run: RunPlan): string {
  return `#${run.number} ${methodName(run.options)}`;
}
