// "tabfit/predict": scores rows on the caller's own thread, with no trainer and no worker.

import wasm from "embedded:predictor";
import { checked } from "./api/options.js";
import { compile, loadFailure } from "./compile.js";
import { invalidSource, isFailure, reasonOf, TabfitError } from "./errors.js";
import type { Output } from "./generated/predictor/bindings.js";
import type {
  Label,
  ModelColumn,
  Predictor,
  PredictorOptions,
  Reason,
  SavedModel,
  Warning,
} from "./types.js";
import { cellAt, rowAt, savedBytes, toIntervals, toLabels } from "./values.js";

export type {
  Intervals,
  Label,
  ModelColumn,
  Predictor,
  PredictorOptions,
  PredictorRows,
  Reason,
  SavedModel,
  TabfitErrorCode,
  Warning,
} from "./types.js";
export { TabfitError };

type Rust = Awaited<ReturnType<typeof instantiate>>;

interface Settings {
  top?: number | undefined;
  level?: number | undefined;
}

const COMMON = ["read", "onWarning"] as const;

let loading: Promise<Rust> | undefined;

/** The glue is imported late, because it uses TextDecoder at once, which jsdom lacks. */
async function instantiate() {
  const rust = await import("./generated/predictor/bindings.js");
  rust.initSync({ module: await compile(wasm) });
  return rust;
}

function asError(thrown: unknown): unknown {
  if (isFailure(thrown)) return new TabfitError(thrown);
  if (!(thrown instanceof WebAssembly.RuntimeError)) return thrown;
  const message = `The predictor failed (${reasonOf(thrown)}). If memory ran out, score fewer rows at once.`;
  return new TabfitError({ code: "crashed", message }, { cause: thrown });
}

/** Opens a model from the bytes that `save` gave. Once it is open, every call is synchronous. */
export async function loadPredictor(saved: SavedModel): Promise<Predictor> {
  const bytes = await savedBytes(saved);
  loading ??= instantiate().catch((thrown) => {
    loading = undefined;
    throw new TabfitError(loadFailure(thrown));
  });
  const rust = await loading;
  try {
    return predictorOf(rust, bytes);
  } catch (thrown) {
    throw asError(thrown);
  }
}

type Read = PredictorOptions["read"];

/** The options of reading that bear on row objects, as JSON for Rust. */
function readJson(read: Read): string | undefined {
  return read === undefined
    ? undefined
    : JSON.stringify(checked(read, ["decimal", "dateOrder", "missing"]));
}

/** The one option of reading that bears on lines. */
function labelWeightsOf(read: Read = {}): boolean | undefined {
  const { labelWeights, ...others } = checked(read, [
    "decimal",
    "dateOrder",
    "missing",
    "labelWeights",
  ]);
  if (Object.values(others).some((value) => value !== undefined)) {
    const message = "These options of reading apply only to tables. Leave them out.";
    throw new TabfitError({ code: "unusedOption", message, option: "read" });
  }
  if (labelWeights === undefined || typeof labelWeights === "boolean") return labelWeights;
  const message = "`labelWeights` must be true or false.";
  throw new TabfitError({ code: "invalidOption", message, option: "labelWeights" });
}

function lineAt(rows: readonly unknown[], index: number): string {
  const line = rows[index];
  const text = typeof line === "string" ? line.replace(/\r?\n$/, "") : undefined;
  if (text !== undefined && !/[\r\n]/.test(text)) return text;
  throw invalidSource(
    `This model takes an array of Vowpal Wabbit or LibSVM lines, but the row at index ${index} is not one line of text.`,
  );
}

function predictorOf({ Scorer, Output }: Rust, bytes: Uint8Array): Predictor {
  const scorer = new Scorer(bytes);
  const columns: ModelColumn[] = scorer.columns();
  const names = columns.map(({ name }) => name);
  const classes: Label[] | undefined = scorer.classes().length > 0 ? scorer.classes() : undefined;
  const positive: Label | null = scorer.positive();
  const threshold = scorer.threshold();
  // Making a typed array takes a tenth of the time of scoring a row.
  const oneRow = new Float64Array(names.length);

  function scoreRows(rows: readonly unknown[], output: Output, read: Read, setting?: number) {
    // Numbers cross into wasm in one copy. src/wasm/predictor.rs gives the layout.
    const numbers = rows.length === 1 ? oneRow : new Float64Array(rows.length * names.length);
    const others: unknown[] = [];
    for (let index = 0, at = 0; index < rows.length; index++) {
      const row = rowAt(rows, index);
      for (const name of names) {
        const value = cellAt(row, name);
        const isNumber = typeof value === "number" && !Number.isNaN(value);
        numbers[at++] = isNumber ? value : Number.NaN;
        if (!isNumber) others.push(value);
      }
    }
    return scorer.scoreRows(rows.length, numbers, others, readJson(read), output, setting);
  }

  function scoreLines(rows: readonly unknown[], output: Output, read: Read, setting?: number) {
    const text = Array.from(rows, (_, index) => `${lineAt(rows, index)}\n`).join("");
    return scorer.scoreLines(rows.length, text, labelWeightsOf(read), output, setting);
  }

  const scoreAll = scorer.takesLines() ? scoreLines : scoreRows;

  /** `setting` names the one option that this output has of its own. */
  function score<Result = Float64Array>(
    rows: unknown,
    output: Output,
    options?: PredictorOptions & Settings,
    setting?: keyof Settings,
  ): Result {
    const given =
      options === undefined ? undefined : checked(options, setting ? [...COMMON, setting] : COMMON);
    if (!Array.isArray(rows)) {
      throw invalidSource("The predictor takes an array of rows. Put a single row in an array.");
    }
    let values: Result;
    try {
      values = scoreAll(rows, output, given?.read, setting && given?.[setting]);
    } catch (thrown) {
      throw asError(thrown);
    }
    if (given?.onWarning) {
      for (const warning of scorer.warnings() as Warning[]) given.onWarning(warning);
    }
    return values;
  }

  return {
    ...(classes && { classes: [...classes] }),
    ...(positive !== null && { positive }),
    ...(threshold !== undefined && { threshold }),
    hasIntervals: scorer.hasIntervals(),
    columns,
    predict: (rows, options) => toLabels(score(rows, Output.Predictions, options), classes),
    predictProba: (rows, options) => score(rows, Output.Probabilities, options),
    predictRaw: (rows, options) => score(rows, Output.RawScores, options),
    predictInterval: (rows, options) =>
      toIntervals(score(rows, Output.Intervals, options, "level")),
    reasons: (rows, options) => score<Reason[][]>(rows, Output.Reasons, options, "top"),
  };
}
