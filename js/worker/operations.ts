// What the caller's thread can ask for. Each operation takes the tables and models that it needs
// before it first waits, because they may be released as soon as it has begun.

import type { Id } from "../protocol.js";
import type {
  Coefficients,
  ColumnSummary,
  CrossValidation,
  Dataset,
  Effect,
  EffectOptions,
  Estimate,
  Explanation,
  Label,
  Metrics,
  Model,
  PredictCsvOptions,
  Reason,
  Task,
  Warning,
} from "../types.js";
import { type CsvWriter, type ModelHandle, memory, rust, type TrainSetup } from "./bindings.js";
import type { Call } from "./call.js";
import { contentsOf, giveColumns } from "./contents.js";
import { converter } from "./converter.js";
import { inTime } from "./deadline.js";
import { type Manifest, readTable } from "./reading.js";
import { keep, modelAt, tableAt } from "./store.js";

/** Options for Rust, and the names of those that JavaScript kept, which a typo may have meant. */
export interface OptionsJson {
  json: string;
  otherNames: string[];
}

type Fields<T> = {
  [Key in keyof T as T[Key] extends (...args: never) => unknown ? never : Key]: T[Key];
};
export type ModelInfo = Fields<Model>;

export interface Scored<T> {
  value: T;
  warnings: Warning[];
}

type Bytes = Uint8Array<ArrayBuffer>;

interface Conversion {
  /** The converter's build, which only the caller's thread can fetch. */
  embedded: string;
  bytes: Uint8Array;
}

interface ModelAndTable {
  model: Id;
  table: Id;
}

interface EffectArguments
  extends ModelAndTable,
    Pick<EffectOptions, "class" | "points" | "sample"> {
  column: string;
}

interface AnnotateArguments extends ModelAndTable, Pick<PredictCsvOptions, "interval" | "reasons"> {
  manifest: Manifest;
  settings: OptionsJson;
}

interface TrainArguments {
  table: Id;
  validation?: Id | undefined;
  init?: Id | undefined;
  /** Whether anyone hears of progress. Each message takes a core from training for a moment. */
  watched?: boolean;
  settings: OptionsJson;
}

const trainSetup = ({ json, otherNames }: OptionsJson, call: Call) =>
  call.own(new rust.TrainSetup(json, otherNames));

const readSetup = ({ json, otherNames }: OptionsJson, call: Call) =>
  call.own(new rust.ReadSetup(json, otherNames));

function requested(
  { validation, init, settings, watched }: TrainArguments,
  call: Call,
): TrainSetup {
  const setup = trainSetup(settings, call);
  if (validation) setup.validateOn(tableAt(validation));
  if (init) setup.goOnFrom(modelAt(init));
  setup.watch(
    () => call.stopRequested,
    watched ? (progress: unknown) => call.report(progress) : undefined,
  );
  return setup;
}

export const operations = {
  runtime: (_: undefined) => ({
    threads: rust.threads(),
    memory: memory.buffer.byteLength,
  }),

  async read(
    args: {
      id: Id;
      manifest: Manifest;
      settings: OptionsJson;
      like?: Partial<ModelAndTable> | undefined;
      secondsLeft?: number | undefined;
    },
    call: Call,
  ) {
    const setup = readSetup(args.settings, call);
    if (args.like?.model) setup.likeModel(modelAt(args.like.model));
    if (args.like?.table) setup.likeTable(tableAt(args.like.table));
    const { table, about } = await inTime(call, args.secondsLeft, () =>
      readTable(call, args.manifest, setup),
    );
    keep(args.id, table);
    return { warnings: table.warnings() as Warning[], about };
  },

  describe: ({ table }: { table: Id }): Omit<Fields<Dataset>, "warnings"> =>
    tableAt(table).describe(),

  preview: ({ table, rows }: { table: Id; rows: number }): unknown[][] =>
    tableAt(table).preview(rows),

  summary: ({ table }: { table: Id }, call: Call) =>
    call.finish<ColumnSummary[]>(tableAt(table).summary()),

  task: ({ table, settings }: TrainArguments, call: Call) =>
    call.finish<Task>(trainSetup(settings, call).task(tableAt(table))),

  checkTraining: ({ settings }: { settings: OptionsJson }, call: Call) =>
    void trainSetup(settings, call),

  async train(request: TrainArguments, call: Call) {
    const model = await call.finish<ModelHandle>(
      requested(request, call).train(tableAt(request.table)),
    );
    call.own(model);
    return { bytes: model.save() as Bytes, info: model.info() as ModelInfo };
  },

  crossValidate: (request: TrainArguments & { folds?: number | undefined }, call: Call) =>
    call.finish<CrossValidation>(
      requested(request, call).crossValidate(tableAt(request.table), request.folds),
    ),

  importModel: async ({ embedded, bytes }: Conversion) =>
    (await converter(embedded)).importModel(bytes) as Bytes,

  modelInfo: ({ model }: { model: Id }): ModelInfo => modelAt(model).info(),

  predict: ({ model, table, output }: ModelAndTable & { output: string }, call: Call) =>
    call.finish<Scored<Float64Array>>(modelAt(model).predict(tableAt(table), output)),

  intervals: (
    { model, table, level }: ModelAndTable & { level?: number | undefined },
    call: Call,
  ) => call.finish<Scored<Float64Array>>(modelAt(model).intervals(tableAt(table), level)),

  withThreshold({ model, settings }: { model: Id; settings: OptionsJson }, call: Call) {
    const changed = call.own(modelAt(model).withThreshold(settings.json));
    return { bytes: changed.save() as Bytes, info: changed.info() as ModelInfo };
  },

  evaluate: (
    { model, table, positive }: ModelAndTable & { positive?: Label | undefined },
    call: Call,
  ) => call.finish<Scored<Metrics>>(modelAt(model).evaluate(tableAt(table), positive?.toString())),

  explain: ({ model, table }: ModelAndTable, call: Call) =>
    call.finish<Scored<Explanation>>(modelAt(model).explain(tableAt(table))),

  reasons: ({ model, table, top }: ModelAndTable & { top?: number | undefined }, call: Call) =>
    call.finish<Scored<Reason[][]>>(modelAt(model).reasons(tableAt(table), top)),

  effect: ({ model, table, column, points, sample, ...rest }: EffectArguments, call: Call) =>
    call.finish<Scored<Effect>>(
      modelAt(model).effect(tableAt(table), column, rest.class?.toString(), points, sample),
    ),

  estimates: (
    { model, table, reference }: ModelAndTable & { reference: Record<string, Label> },
    call: Call,
  ) =>
    call.finish<Scored<Estimate[]>>(
      modelAt(model).summary(
        tableAt(table),
        Object.keys(reference),
        Object.values(reference).map(String),
      ),
    ),

  async annotate(
    { model, table, manifest, settings, interval, reasons }: AnnotateArguments,
    call: Call,
  ): Promise<Scored<Blob>> {
    const { value, warnings } = await call.finish<Scored<CsvWriter>>(
      modelAt(model).annotate(tableAt(table), interval, reasons),
    );
    const writer = call.own(value);
    const parts: Blob[] = [];
    const write = (text: Uint8Array) => parts.push(new Blob([text as Bytes]));
    if (manifest.kind !== "matrix") {
      const isDecoded = manifest.kind === "file" && manifest.decoded;
      const contents = await contentsOf(call, readSetup(settings, call), isDecoded);
      if ("text" in contents) for await (const text of contents.text) write(writer.push(text));
      else {
        for await (const batch of contents.batches) {
          giveColumns(batch, writer);
          if (batch.rows > 0) write(writer.endRows(batch.rows));
        }
      }
    }
    const last = call.disown(writer).finish() as Scored<Bytes>;
    return {
      value: new Blob([...parts, last.value], { type: "text/csv" }),
      warnings: [...warnings, ...last.warnings],
    };
  },

  importance: ({ model, limit }: { model: Id; limit?: number | undefined }) =>
    modelAt(model).importance(limit) as { column: string; value: number }[],

  coefficients: ({ model, limit }: { model: Id; limit?: number | undefined }) =>
    modelAt(model).coefficients(limit) as Coefficients,

  exportModel: async ({ embedded, bytes, format }: Conversion & { format: string }) =>
    (await converter(embedded)).exportModel(bytes, format) as Bytes,
};

export type Operations = typeof operations;
