// "tabfit/predict": scores rows on the caller's own thread, with no trainer and no worker.

import wasm from "embedded:predictor";
import { compile, loadFailure } from "./compile.js";
import { isFailure, reasonOf, TabfitError } from "./errors.js";
import type { Scorer } from "./generated/predictor/bindings.js";
import type { Label, Predictor, PredictorOptions, SavedModel, Warning } from "./types.js";
import { cellAt, rowAt, savedBytes, toLabels } from "./values.js";

export type {
  Label,
  Predictor,
  PredictorOptions,
  SavedModel,
  TabfitErrorCode,
  Warning,
} from "./types.js";
export { TabfitError };

let loading: ReturnType<typeof instantiate> | undefined;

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
    return predictorOf(new rust.Scorer(bytes));
  } catch (thrown) {
    throw asError(thrown);
  }
}

function predictorOf(scorer: Scorer): Predictor {
  const names: string[] = scorer.names();
  const classes: Label[] | undefined = scorer.classes().length > 0 ? scorer.classes() : undefined;
  // Making a typed array takes a tenth of the time of scoring a row.
  const oneRow = new Float64Array(names.length);

  function score(rows: unknown, probabilities: boolean, options?: PredictorOptions): Float64Array {
    if (!Array.isArray(rows)) {
      const message = "The predictor takes an array of row objects. Put a single row in an array.";
      throw new TabfitError({ code: "invalidSource", message });
    }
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
    let values: Float64Array;
    try {
      values = scorer.score(rows.length, numbers, others, probabilities);
    } catch (thrown) {
      throw asError(thrown);
    }
    if (options?.onWarning) {
      for (const warning of scorer.warnings() as Warning[]) options.onWarning(warning);
    }
    return values;
  }

  return {
    ...(classes && { classes: [...classes] }),
    predict: (rows, options) => toLabels(score(rows, false, options), classes),
    predictProba: (rows, options) => score(rows, true, options),
  };
}
