import { newId } from "../engine/engine.js";
import type {
  CrossValidateOptions,
  CrossValidation,
  Dataset,
  Model,
  Source,
  TrainOptions,
} from "../types.js";
import { makeModel } from "./model.js";
import { withSettings } from "./options.js";
import { currentEngine } from "./runtime.js";
import { fileOf, Scope } from "./tables.js";

/** @internal */
export function trainOptions(options: CrossValidateOptions | undefined, ...more: "folds"[]) {
  const own = ["init", "read", "onProgress", "signal", "stop", ...more] as const;
  const validation = options?.validation;
  // Anything else is meant as a share, which Rust checks.
  const isData = typeof validation === "object" || /[\r\n]/.test(String(validation));
  const seconds = options?.timeLimit;
  return {
    ...withSettings(options, isData ? [...own, "validation"] : own),
    due: typeof seconds === "number" ? performance.now() + 1000 * seconds : undefined,
  };
}

/** Reads what is not yet a Dataset, and gives the arguments of the call that must follow at once. */
async function prepare(scope: Scope, data: unknown, options: ReturnType<typeof trainOptions>) {
  const { settings, read, validation, signal, stop, due } = options;
  const init = options.init && fileOf("init", options.init);
  let [table, other] = [scope.hold(data), scope.hold(validation)];
  // A misspelt option should not have to wait for a large file.
  if (!table) await scope.engine.call("checkTraining", { settings }, { signal });
  table ??= await scope.read(data, read, { like: init, stop, due });
  if (validation !== undefined)
    other ??= await scope.read(validation, read, { like: init ?? table, stop, due });
  return {
    table: table.id,
    validation: other?.id,
    init: init && scope.engine.lend(init),
    settings,
    watched: options.onProgress !== undefined,
  };
}

/** Trains a model. */
export async function train(data: Dataset | Source, options?: TrainOptions): Promise<Model> {
  const given = trainOptions(options);
  const engine = currentEngine();
  const sources = [data, given.validation];
  // The scope ends as the call begins, so that training can free a table that was read for it.
  const { trained } = await Scope.run(engine, given.signal, sources, async (scope) => ({
    trained: engine.call("train", await prepare(scope, data, given), given),
  }));
  const { bytes, info } = await trained;
  return makeModel({ id: newId(), bytes }, info);
}

/** Trains on all folds but one, in turn, and scores each model on the fold that it did not see. */
export async function crossValidate(
  data: Dataset | Source,
  options?: CrossValidateOptions,
): Promise<CrossValidation> {
  const given = trainOptions(options, "folds");
  const engine = currentEngine();
  return Scope.run(engine, given.signal, [data, given.validation], async (scope) => {
    const request = await prepare(scope, data, given);
    return engine.call("crossValidate", { ...request, folds: given.folds }, given);
  });
}
