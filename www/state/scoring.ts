// Scoring a second file with a finished model.

import {
  type Metrics,
  type Model,
  type ReadOptions,
  type ReadSettings,
  readData,
  TabfitError,
} from "tabfit";
import { type Problem, toProblem } from "./problem";

const PREVIEW_ROWS = 5;

export interface ScoredRow {
  cells: unknown[];
  prediction: unknown;
  /** That of the predicted class. */
  probability?: number;
}

export interface Scored {
  /** The file with predictions added. */
  csv: Blob;
  rows: number;
  /** The names of the file's own columns. */
  columns: string[];
  preview: ScoredRow[];
  /** Where the file has the right answers too. */
  metrics?: Metrics;
  warnings: Problem[];
}

export function hasProbabilities({ link }: Model): boolean {
  return link === "logit" || link === "softmax";
}

export async function scoreFile(
  model: Model,
  file: Blob,
  read: ReadSettings,
  signal: AbortSignal,
): Promise<Scored> {
  const warnings: Problem[] = [];
  const onWarning = (warning: Problem) => warnings.push(warning);
  const csv = await model.predictCsv(file, { read, signal, onWarning });
  const metrics = await model.evaluate(file, { read, signal }).catch(async (error) => {
    signal.throwIfAborted();
    const unlabelled = await lacksLabels(error, model, file, { ...read, signal });
    const message = `The predictions could not be checked. ${toProblem(error).message}`;
    if (!unlabelled) warnings.push({ message });
    return undefined;
  });
  const written = await readData(csv, { format: "csv", header: true, skipFooter: 0, signal });
  try {
    // The file's columns are followed by the prediction, and then by any probabilities.
    const probabilities = hasProbabilities(model) ? (model.classes?.length ?? 0) : 0;
    const own = written.columns.length - 1 - probabilities;
    const columns = written.columns.slice(0, own).map(({ name }) => name);
    const preview = (await written.preview(PREVIEW_ROWS)).map((row) => ({
      cells: row.slice(0, own),
      prediction: row[own],
      probability: probabilities > 0 ? Math.max(...(row.slice(own + 1) as number[])) : undefined,
    }));
    return { csv, rows: written.rows, columns, preview, metrics, warnings };
  } finally {
    written.dispose();
  }
}

/** Whether `evaluate` failed because the answers are absent or all blank, as is usual here. */
async function lacksLabels(error: unknown, model: Model, file: Blob, read: ReadOptions) {
  if (!(error instanceof TabfitError)) return false;
  if (error.code !== "badLabel") return ["missingColumn", "emptyData"].includes(error.code);
  const data = await readData(file, { ...read, like: model });
  data.dispose();
  const target = model.format === "csv" ? model.options.target : "label";
  const labels = data.columns.find(({ name }, place) => target === name || target === place);
  return !labels || labels.missing === data.rows;
}
