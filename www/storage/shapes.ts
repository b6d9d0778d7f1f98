// What the page keeps in IndexedDB. Every later release must read these shapes: add optional
// fields freely, and for any other change raise the version and migrate in database.ts.

import type { AutoReport, Metrics, Model, ReadSettings, TrainSettings, Warning } from "tabfit";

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
  data?: { rows: number; bytes: number; read: ReadSettings };
  options: TrainSettings;
  loss: string;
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

/** The data file that the user asked to keep. */
export interface KeptFile {
  name: string;
  contents: Blob;
  credit?: string;
  read: ReadSettings;
}
