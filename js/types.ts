// The package's public types. Options, codes and results that Rust defines are generated: see scripts/schema.mjs.

import type {
  Report as AutoReport,
  Coefficients,
  ColumnInfo,
  ColumnSummary,
  ColumnType,
  ErrorCode,
  Estimate,
  ExportFormat,
  Format,
  Importance,
  Label,
  Link,
  LossName,
  Metrics,
  Progress,
  ReadSettings,
  StopReason,
  Task,
  TrainSettings,
  Warning,
} from "./generated/options.js";

export type {
  Coefficients,
  ColumnInfo,
  ColumnSummary,
  CrossValidation,
  Estimate,
  Label,
  Link,
  Metrics,
  Need as OptionNeed,
  PrecisionRecallPoint,
  Progress,
  Report as AutoReport,
  RocPoint,
  Task,
  Warning,
} from "./generated/options.js";

/** What dense and sparse matrices share. */
export interface Matrix {
  /** The number of columns. */
  cols: number;
  /** The target of each row. */
  labels?: ArrayLike<number> | undefined;
  /** The weight of each row. */
  weights?: ArrayLike<number> | undefined;
  /** What is added to each row's score. */
  offsets?: ArrayLike<number> | undefined;
}

/** Numbers row after row. NaN is missing. The columns are named c0, c1 and so on. */
export interface DenseMatrix extends Matrix {
  dense: Float32Array | Float64Array;
}

/** Compressed sparse rows. */
export interface SparseMatrix extends Matrix {
  csr: { indptr: Uint32Array; indices: Uint32Array; values: Float32Array };
}

/** The contents of a file, plain or gzip. */
export type FileContents =
  | Blob
  | Uint8Array
  | ArrayBuffer
  | ReadableStream
  | AsyncIterable<Uint8Array | string>
  | Response
  | string;

/** A table of apache-arrow, flechette or DuckDB-wasm. */
export interface ArrowTable {
  readonly schema: { readonly fields: readonly { name: string; type: object }[] };
  readonly numRows: number;
  getChildAt(index: number): Iterable<unknown> | null;
}

/** Data that tabfit can read. The caller's arrays are never detached or changed. */
export type Source =
  | FileContents
  | readonly object[]
  | Record<string, ArrayLike<unknown>>
  | ArrowTable
  | DenseMatrix
  | SparseMatrix;

/** Why a call failed: a fault in the input, or one of the engine's own. */
export type TabfitErrorCode =
  | ErrorCode
  | "disposed"
  | "dataLost"
  | "crashed"
  | "workerFailed"
  | "contentSecurityPolicy"
  | "alreadyStarted"
  | "stopped";

/** How far reading has come. */
export interface ReadProgress {
  /** Bytes of the file taken so far, before any decompression. */
  bytes: number;
  /** The file's size, where it is known. */
  total?: number;
  rows: number;
}

/** How to read data. What is left out is worked out from the contents. */
export interface ReadOptions extends ReadSettings {
  /** Reads columns as this model's training data was read. */
  like?: Model | undefined;
  /** Is told how far reading has come. */
  onProgress?: ((progress: ReadProgress) => void) | undefined;
  /** Aborts: the promise rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Where rows came from: a kind of file, row objects, an object of columns or a matrix. */
export type DataFormat =
  Format | "xlsx" | "parquet" | "arrow" | "json" | "rows" | "columns" | "dense" | "csr";

/** Data that has been read. It lives in the worker until `dispose()`, or until it is collected. */
export interface Dataset {
  readonly format: DataFormat;
  readonly rows: number;
  readonly columns: ColumnInfo[];
  readonly warnings: Warning[];
  /** The names of a workbook's sheets. `read.sheet` is the one that was read. */
  readonly sheets?: string[];
  /** The options of reading, as they were settled. */
  readonly read: ReadSettings;
  /** The first rows (default 10), with values as understood. A missing value is null. */
  preview(rows?: number): Promise<unknown[][]>;
  /** How the values of each column are spread. */
  summary(): Promise<ColumnSummary[]>;
  /** What `train` would see with these options. */
  task(options?: TrainOptions): Promise<Task>;
  /** Frees the memory. Calls that are already using the data still finish. */
  dispose(): void;
}

/** How to train. */
export interface TrainOptions extends Omit<TrainSettings, "validation"> {
  /** A share of rows to hold out, stratified by class, or other data. Default: all rows train. */
  validation?: number | Dataset | Source | undefined;
  /** A model to go on from. `iterations` then counts further ones. */
  init?: Model | undefined;
  /** How to read data that is not yet a `Dataset`. */
  read?: ReadOptions | undefined;
  /** Is told of every iteration; under `auto`, of some. */
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Aborts: the promise rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Ends training early: the promise resolves with the best model so far. */
  stop?: AbortSignal | undefined;
}

/** How to cross-validate. */
export interface CrossValidateOptions extends TrainOptions {
  /** The number of folds. Default: 5. */
  folds?: number | undefined;
}

/** The options of every call that scores data. */
export interface PredictOptions {
  /** How to read data that is not yet a `Dataset`. */
  read?: ReadOptions | undefined;
  /** Is told of values that the model could not use. */
  onWarning?: ((warning: Warning) => void) | undefined;
  /** Aborts: the promise rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The options of `Model.evaluate`. */
export interface EvaluateOptions extends PredictOptions {
  /** The class that the metrics speak of. Default: the model's. It changes no prediction. */
  positive?: Label | undefined;
}

/** The options of `Model.predictCsv`. */
export interface PredictCsvOptions extends PredictOptions {
  /** Adds the bounds of `predictInterval` at this level, such as 0.8, as `lower` and `upper`. */
  interval?: number | undefined;
  /** Adds this many of each row's reasons, as `reason_1`, `reason_1_value` and so on. Default: 0. */
  reasons?: number | undefined;
}

/** The options of `Model.reasons`. */
export interface ReasonsOptions extends PredictOptions {
  /** The most reasons for a row. Default: 4. */
  top?: number | undefined;
}

/** What a column, or a word of it, adds to a row's prediction. */
export interface Reason {
  /** In sparse and hashed input, the feature. */
  column: string;
  /** In small letters. A text column's reason without one stands for the words that it lacks. */
  word?: string;
  /** On the scale of the raw score. Above zero, it speaks for the predicted class or a higher number. */
  value: number;
}

/** The options of `Model.effect`. */
export interface EffectOptions extends PredictOptions {
  /** The class whose probability is wanted. Default: the model's `positive`. */
  class?: Label | undefined;
  /** The most values to try. Default: 100. */
  points?: number | undefined;
  /** The most rows to average over, drawn at random but the same each time. Default: all. */
  sample?: number | undefined;
}

/** How the mean prediction follows one column. */
export interface Effect {
  /** Numbers, categories, or dates as ISO 8601 text, in rising order. */
  values: (number | string | boolean)[];
  /** At each value, the mean number or probability; under `hinge`, the class's margin. */
  predictions: number[];
  /** How many rows have each value, or lie nearest to it. */
  rows: number[];
}

/** A probability, the costs of the two mistakes, or "f1" for the best F1 score on held-out rows. */
export type Threshold = NonNullable<TrainSettings["threshold"]>;

/** The options of `Model.predictInterval`. */
export interface IntervalOptions extends PredictOptions {
  /** The share of labels that lie within their bounds. Default: 0.8. */
  level?: number | undefined;
}

/** The two bounds of each row. Its prediction lies between them. */
export interface Intervals {
  lower: Float64Array;
  upper: Float64Array;
}

/** The options of `Model.summary`. */
export interface SummaryOptions extends PredictOptions {
  /** For a category, the level that its others are measured from. Default: the commonest. */
  reference?: Record<string, Label> | undefined;
}

/** One of the penalties that `"cv"` tried. */
export interface PathStep {
  /** The value of `l1` or `l2`. */
  penalty: number;
  /** The mean loss on the folds' held-out rows. */
  loss: number;
  /** The standard error of that loss. */
  error: number;
  /** How many weights are not zero, without the intercept. */
  nonZero: number;
  /** Fitted to all rows: the `values` of `coefficients()`, end to end. Empty on a huge path. */
  weights: Float64Array;
}

/** A column that prediction needs. */
export interface ModelColumn {
  name: string;
  type: ColumnType;
  /** What a date column holds. */
  times?: ColumnInfo["times"];
  categories?: string[];
}

/** Each column's share of each raw score. */
export interface Explanation {
  columns: string[];
  /** One for each score. With a row's values, it adds up to the raw score less any offset. */
  base: Float64Array;
  /** Row-major, rows x scores x columns. */
  values: Float64Array;
}

/** The options of calls that list features. */
export interface LimitOptions {
  /** Keeps only this many, the largest. Default: all. */
  limit?: number | undefined;
}

/** A trained model. It needs no disposing, and outlives a worker that dies. */
export interface Model {
  /** Numbers sorted by value, text by code point. Absent when the model predicts a number. */
  readonly classes?: Label[];
  /** The class that the threshold and the metrics speak of. Of more than two, only one that was named. */
  readonly positive?: Label;
  /** The probability from which `predict` says `positive`. It needs two classes with probabilities. */
  readonly threshold?: number;
  /** Whether `predictInterval` works: the model predicts numbers, and training held rows out. */
  readonly hasIntervals: boolean;
  readonly kind: "trees" | "linear" | "blend";
  readonly loss: LossName;
  /** What a raw score means. */
  readonly link: Link;
  /** The range that `predict` keeps within, if there is one. */
  readonly bounds?: { low?: number; high?: number };
  /** The kind of file that it scores. Row objects and dense matrices count as csv, CSR as libsvm. */
  readonly format: Format;
  readonly columns: ModelColumn[];
  /** The column that it predicts, if it learned from a table. */
  readonly target?: ModelColumn;
  /** The options of training, with the seed. They are valid input to `train`. */
  readonly options: TrainSettings;
  readonly warnings: Warning[];
  readonly history: Progress[];
  readonly stopReason: StopReason;
  /** The final value of the objective on the training rows. */
  readonly objective: number;
  /** The scores on the validation rows, or on the rows that `auto` or `"cv"` kept unseen. */
  readonly heldOut?: Metrics;
  readonly report?: AutoReport;
  /** The `l1` or `l2` that `"cv"` chose. */
  readonly penalty?: number;
  /** The penalties that `"cv"` tried, from the strongest down. */
  readonly path?: PathStep[];
  /** A number or a class for each row. */
  predict(data: Dataset | Source, options?: PredictOptions): Promise<Float64Array | Label[]>;
  /** Row-major, rows x classes. */
  predictProba(data: Dataset | Source, options?: PredictOptions): Promise<Float64Array>;
  /** Row-major, rows x scores. The logistic and hinge losses have one: the last class's. */
  predictRaw(data: Dataset | Source, options?: PredictOptions): Promise<Float64Array>;
  /** For each row, bounds on the number, from the model's errors on held-out rows. */
  predictInterval(data: Dataset | Source, options?: IntervalOptions): Promise<Intervals>;
  /** A copy of the model with this threshold. Its `heldOut`, `options` and `warnings` follow. */
  withThreshold(threshold: Threshold, options?: { positive?: Label | undefined }): Promise<Model>;
  /** The file as CSV with predictions added. No cell can become a spreadsheet formula. */
  predictCsv(file: Source, options?: PredictCsvOptions): Promise<Blob>;
  /** Scores the model on data with labels. */
  evaluate(data: Dataset | Source, options?: EvaluateOptions): Promise<Metrics>;
  /** Shares of gain, or of standardised weight; largest first. */
  importance(options?: LimitOptions): Promise<Importance[]>;
  /** Exact SHAP values for trees, and each column's contribution for a linear model. */
  explain(data: Dataset | Source, options?: PredictOptions): Promise<Explanation>;
  /** Each row's largest contributions to its own prediction, by size. Text goes by word. */
  reasons(data: Dataset | Source, options?: ReasonsOptions): Promise<Reason[][]>;
  /** Partial dependence: the mean prediction when all rows are given each value of a column. */
  effect(data: Dataset | Source, column: string, options?: EffectOptions): Promise<Effect>;
  /** The weights of a linear model. */
  coefficients(options?: LimitOptions): Promise<Coefficients>;
  /** An unpenalised linear model's coefficients with their uncertainty, given its training data. */
  summary(data: Dataset | Source, options?: SummaryOptions): Promise<Estimate[]>;
  /** One versioned file, with the encoding of the columns. */
  save(): Promise<Uint8Array<ArrayBuffer>>;
  /** The model in a format that another tool loads. */
  export(format: ExportFormat): Promise<Uint8Array<ArrayBuffer>>;
}

/** The bytes that `Model.save` gave. */
export type SavedModel = Uint8Array | ArrayBuffer | Blob | Response;

/** How the engine starts. */
export interface RuntimeSettings {
  /** The number of threads. Default: every core. At most 64 are started. */
  threads?: number | undefined;
  /** Where the site serves a copy of `tabfit/worker.js`, if its policy forbids `blob:` workers. */
  workerUrl?: string | URL | undefined;
}

/** How the engine runs. */
export interface RuntimeInfo {
  threads: number;
  simd: boolean;
  /** The size of the engine's memory, in bytes. It is reused, and never shrinks. */
  memory: number;
  /** Why there is only one thread. */
  note?: string;
}

/** A loaded model whose calls are synchronous. */
export interface Predictor {
  /** Absent when the model predicts a number. */
  readonly classes?: Label[];
  /** The class that the threshold speaks of. */
  readonly positive?: Label;
  /** The probability from which `predict` says `positive`. */
  readonly threshold?: number;
  /** Whether `predictInterval` works. */
  readonly hasIntervals: boolean;
  /** The columns that prediction needs. A model of Vowpal Wabbit or LibSVM lines has none. */
  readonly columns: ModelColumn[];
  /** A number or a class for each row. */
  predict(rows: PredictorRows, options?: PredictorOptions): Float64Array | Label[];
  /** Row-major, rows x classes. */
  predictProba(rows: PredictorRows, options?: PredictorOptions): Float64Array;
  /** Row-major, rows x scores. */
  predictRaw(rows: PredictorRows, options?: PredictorOptions): Float64Array;
  /** For each row, bounds on the number, from the model's errors on held-out rows. */
  predictInterval(
    rows: PredictorRows,
    options?: PredictorOptions & Pick<IntervalOptions, "level">,
  ): Intervals;
  /** Each row's largest contributions to its own prediction, by size. Text goes by word. */
  reasons(
    rows: PredictorRows,
    options?: PredictorOptions & Pick<ReasonsOptions, "top">,
  ): Reason[][];
}

/** Row objects; or for a Vowpal Wabbit or LibSVM model, one line of text for each row. */
export type PredictorRows = readonly object[] | readonly string[];

/** The options of a `Predictor`'s calls. */
export interface PredictorOptions extends Pick<PredictOptions, "onWarning"> {
  /** How the rows' strings are written, where that differs from training or training did not show it. */
  read?: Pick<ReadOptions, "decimal" | "dateOrder" | "missing" | "labelWeights">;
}
