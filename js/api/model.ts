import { type Engine, newId } from "../engine/engine.js";
import type { ModelFile } from "../engine/models.js";
import { invalidSource } from "../errors.js";
import type { Id } from "../protocol.js";
import type { EvaluateOptions, LimitOptions, Model, PredictOptions, SavedModel } from "../types.js";
import { toIntervals, toLabels } from "../values.js";
import type { ModelInfo, Scored } from "../worker/operations.js";
import { exported, modelBytes } from "./convert.js";
import { checked, invalidOption, withSettings } from "./options.js";
import { currentEngine } from "./runtime.js";
import { type Feed, feedOf } from "./sources.js";
import { FILE, readOptions, Scope, TABLE } from "./tables.js";

const SCORING = ["read", "onWarning", "signal"] as const;

/** Opens a model from the bytes that `save` gave, or from LightGBM's text or XGBoost's JSON. */
export async function loadModel(saved: SavedModel | string): Promise<Model> {
  const file = { id: newId(), bytes: await modelBytes(saved) };
  const engine = currentEngine();
  try {
    return makeModel(file, await engine.call("modelInfo", { model: engine.lend(file) }));
  } catch (thrown) {
    engine.models.evict(file.id);
    throw thrown;
  }
}

/** @internal */
export function makeModel(file: ModelFile, info: ModelInfo): Model {
  const classes = info.classes && [...info.classes];

  /** Reads the data as the model's own was read, makes the call, and passes on the warnings. */
  function score<T>(
    data: unknown,
    { read, onWarning, signal }: PredictOptions,
    call: (engine: Engine, ids: { model: Id; table: Id }) => Promise<Scored<T>>,
    feed?: Feed,
  ): Promise<T> {
    const engine = currentEngine();
    return Scope.run(engine, signal, [data], async (scope) => {
      const held = scope.hold(data);
      const table = held ?? (await scope.read(data, read, { like: file, feed }));
      const { value, warnings } = await call(engine, { model: engine.lend(file), table: table.id });
      for (const warning of [...(held ? [] : table.warnings), ...warnings])
        await onWarning?.(warning);
      return value;
    });
  }

  const predictor =
    (output: "predictions" | "probabilities" | "raw") =>
    async (data: unknown, options?: PredictOptions) => {
      const given = checked(options, SCORING);
      return score(data, given, (engine, ids) => engine.call("predict", { ...ids, output }, given));
    };

  const lister =
    <Name extends "importance" | "coefficients">(name: Name) =>
    async (options?: LimitOptions) => {
      const { limit } = checked(options, ["limit"]);
      const engine = currentEngine();
      return engine.call(name, { model: engine.lend(file), limit });
    };

  const model: Model = {
    ...info,
    predict: async (data, options) =>
      toLabels(await predictor("predictions")(data, options), classes),
    predictProba: predictor("probabilities"),
    predictRaw: predictor("raw"),
    async predictInterval(data, options) {
      const { level, ...given } = checked(options, [...SCORING, "level"]);
      return toIntervals(
        await score(data, given, (engine, ids) =>
          engine.call("intervals", { ...ids, level }, given),
        ),
      );
    },
    async withThreshold(threshold, options) {
      if (threshold == null) throw invalidOption("threshold", 'a number, "f1" or costs', threshold);
      const { settings } = withSettings({ ...checked(options, ["positive"]), threshold }, []);
      const engine = currentEngine();
      const changed = await engine.call("withThreshold", { model: engine.lend(file), settings });
      return makeModel({ id: newId(), bytes: changed.bytes }, changed.info);
    },
    async predictCsv(source, options) {
      const { interval, reasons, ...given } = checked(options, [...SCORING, "interval", "reasons"]);
      const { settings, signal } = readOptions(given.read, given.signal);
      if (TABLE in Object(source)) {
        throw invalidSource("A Dataset does not keep its file's text. Pass `predictCsv` the file.");
      }
      const feed = feedOf(source, { sheet: given.read?.sheet, isRepeated: true });
      const { manifest, input } = feed;
      const annotate = (engine: Engine, ids: { model: Id; table: Id }) =>
        engine.call(
          "annotate",
          { ...ids, manifest, settings, interval, reasons },
          { signal, ...(manifest.kind !== "matrix" && { input }) },
        );
      return score(source, given, annotate, feed);
    },
    async evaluate(data, options?: EvaluateOptions) {
      const { positive, ...given } = checked(options, [...SCORING, "positive"]);
      return score(data, given, (engine, ids) =>
        engine.call("evaluate", { ...ids, positive }, given),
      );
    },
    async explain(data, options) {
      const given = checked(options, SCORING);
      return score(data, given, (engine, ids) => engine.call("explain", ids, given));
    },
    async reasons(data, options) {
      const { top, ...given } = checked(options, [...SCORING, "top"]);
      return score(data, given, (engine, ids) => engine.call("reasons", { ...ids, top }, given));
    },
    async effect(data, column, options) {
      if (typeof column !== "string") throw invalidOption("column", "a column's name", column);
      const given = checked(options, [...SCORING, "class", "points", "sample"]);
      const asked = { column, class: given.class, points: given.points, sample: given.sample };
      return score(data, given, (engine, ids) =>
        engine.call("effect", { ...ids, ...asked }, { signal: given.signal }),
      );
    },
    async summary(data, options) {
      const { reference = {}, ...given } = checked(options, [...SCORING, "reference"]);
      return score(data, given, (engine, ids) =>
        engine.call("estimates", { ...ids, reference }, given),
      );
    },
    importance: lister("importance"),
    coefficients: lister("coefficients"),
    save: async () => file.bytes.slice(),
    export: (format) => exported(file.bytes, String(format)),
  };
  return Object.assign(model, { [FILE]: () => file });
}
