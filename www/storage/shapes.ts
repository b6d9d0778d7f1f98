// What the page keeps in IndexedDB. Every later release must read these shapes: add optional
// fields freely, and for any other change raise the version and migrate in database.ts.

import type {
  AutoReport,
  Label,
  Metrics,
  Model,
  ModelColumn,
  ReadSettings,
  TrainSettings,
  Warning,
} from "tabfit";

export interface CurvePoint {
  iteration: number;
  passes: number;
  seconds: number;
  objective: number;
  validation?: number;
  /** The model that `auto` was trying. */
  trying?: string;
}

export type RaceKind = "solvers" | "selectors" | "trees";

/** One training run, or a model opened from a file. Its model is stored apart, under `id`. */
export interface Run {
  id: string;
  /** What the page calls it. */
  number: number;
  /** Milliseconds since 1970. */
  createdAt: number;
  /** The data file, or the model file of an opened model. */
  fileName: string;
  /** How the data was read. An opened model has none. */
  data?: { rows: number; bytes: number; read: ReadSettings; notOnDisk?: boolean };
  options: TrainSettings;
  /** The number of the run whose model this one went on from. */
  updates?: number;
  /** The threshold that the user chose after training, or that an opened model had. The stored model obeys it. */
  decision?: {
    threshold: number;
    positive: Label;
    costs?: { falsePositive: number; falseNegative: number };
  };
  loss: string;
  /** What the target holds, if it is a date. Its scores are then in seconds. */
  times?: ModelColumn["times"];
  race?: { id: string; kind: RaceKind };
  /** The history, thinned. */
  curve: CurvePoint[];
  seconds?: number;
  objective: number;
  stopReason: Model["stopReason"];
  heldOut?: Metrics;
  report?: AutoReport;
  warnings: Warning[];
}

/** The prediction never falls (1), or never rises (-1), as a column's number grows. */
export type Direction = 1 | -1;

/** All that the user has decided about one data set. */
export interface Choices {
  /** The corrections to how it is read, types included. */
  read: ReadSettings;
  /** By default, the last column. */
  target?: string;
  /** Whether to learn from a column. A tick outranks the leaving out of identifiers. */
  ticks: ReadonlyMap<string, boolean>;
  directions: ReadonlyMap<string, Direction>;
  /** The class that the directions speak of. If absent, it is the positive one. */
  directionsOf?: Label;
  /** The options that describe the problem, and so suit any algorithm. */
  settings: TrainSettings;
}

/** The data file that the user asked to keep. */
export interface KeptFile {
  /** Tells it from one that another tab keeps later. The first release wrote none. */
  id?: string;
  name: string;
  contents: Blob;
  credit?: string;
  origin?: "paste" | "sample";
  /** As they were when it was kept. Its `Choices` are stored apart, and have the latest. */
  read: ReadSettings;
}
