// Scoring a second file with a finished model.

import { signal } from "@preact/signals";
import {
  type Dataset,
  type Label,
  type Metrics,
  type Model,
  type ReadOptions,
  type ReadSettings,
  readData,
  TabfitError,
} from "tabfit";
import { type Problem, toProblem } from "./problem";
import { firstRows, type Written } from "./written";

/** The share of the true values that an interval is to hold, in what-if and in downloads. */
export const level = signal(0.8);

export interface Request {
  file: Blob;
  read: ReadSettings;
  /** To try if the file turns out not to be UTF-8. */
  encoding?: string;
  /** The sheet to start from, if the file has one of this name. */
  sheet?: ReadSettings["sheet"];
  /** The columns to add beside the prediction. */
  extras: { interval?: number; reasons?: number };
}

export interface Scored {
  /** The file with predictions added. */
  csv: Blob;
  preview: Written;
  /** How the file was read. Its rows have been let go. */
  dataset: Dataset;
  /** Where the file has the right answers too. */
  metrics?: Metrics;
  warnings: Problem[];
}

export function hasProbabilities({ link, classes }: Model): boolean {
  return !!classes && (link === "logit" || link === "softmax");
}

/** One of many classes may be named positive too, but then only for the metrics. */
export function positiveOfTwo({ classes, positive }: Model): Label | undefined {
  return classes?.length === 2 ? positive : undefined;
}

export async function scoreFile(model: Model, request: Request, signal: AbortSignal) {
  const { dataset, read } = await readFile(request, { like: model, signal });
  try {
    const warnings: Problem[] = [];
    const onWarning = (warning: Problem) => warnings.push(warning);
    const csv = await model.predictCsv(request.file, {
      ...request.extras,
      read,
      signal,
      onWarning,
    });
    const metrics = await check(model, dataset, signal).catch((error) => {
      signal.throwIfAborted();
      onWarning({ message: `The predictions could not be checked. ${toProblem(error).message}` });
      return undefined;
    });
    return { csv, preview: await firstRows(csv), dataset, metrics, warnings } satisfies Scored;
  } finally {
    dataset.dispose();
  }
}

/** The format and sheets of a file that could not be scored, where a remedy may lie. */
export async function describeFile(request: Request, signal: AbortSignal): Promise<Dataset> {
  const { dataset } = await readFile({ ...request, read: {} }, { signal });
  dataset.dispose();
  return dataset;
}

/** Reads the sheet that was asked for, or else the run's own, or else the first table. */
async function readFile(request: Request, options: ReadOptions) {
  const { read, sheet } = request;
  if (sheet === undefined || read.sheet !== undefined) return readEncoded(request, options);
  return readEncoded({ ...request, read: { ...read, sheet } }, options).catch((error) => {
    if (toProblem(error).option !== "sheet") throw error;
    return readEncoded(request, options);
  });
}

async function readEncoded({ file, read, encoding }: Request, options: ReadOptions) {
  const attempt = async (read: ReadSettings) => {
    return { read, dataset: await readData(file, { ...read, ...options }) };
  };
  return attempt(read).catch((error) => {
    const mayHelp = encoding && !read.encoding && toProblem(error).option === "encoding";
    if (!mayHelp) throw error;
    return attempt({ ...read, encoding });
  });
}

/** The model's scores, unless the answers are absent or all blank, as is usual here. */
async function check(model: Model, data: Dataset, signal: AbortSignal) {
  const target = model.format === "csv" ? model.target?.name : "label";
  const labels = data.columns.find(({ name }) => name === target);
  if (!labels || labels.missing === data.rows) return undefined;
  return model.evaluate(data, { signal }).catch((error) => {
    if (!(error instanceof TabfitError && error.code === "missingColumn")) throw error;
    return undefined;
  });
}
