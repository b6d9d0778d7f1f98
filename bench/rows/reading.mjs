// Reading files, and how cost grows with their size.

import { TIME, WASM_MEMORY } from "../report.mjs";
import { GOSS } from "./trees.mjs";

const READERS = [
  { name: "Polars", python: "files.polars" },
  { name: "DuckDB", python: "files.duckdb" },
];
const TRAINING = /** @type {const} */ ({
  job: "train",
  request: { ...GOSS, streamed: "train.csv" },
});

/** @type {Record<string, import("../runner.mjs").Row>} */
export const READING = {
  csv: {
    ours: [{ name: "Reading CSV of numbers and categories", job: "read" }],
    peers: READERS,
    sets: ["csv-50mb", "mixed", "flights-numbers"],
    sameResult: true,
  },

  "csv-dates": {
    ours: [{ name: "Reading CSV of timestamps, days and unique keys", job: "read" }],
    peers: READERS,
    sets: ["events", "orders", "flights-dates"],
    sameResult: true,
  },

  parquet: {
    ours: [
      { name: "Parquet, 1,000,000 x 20", job: "read", request: { streamed: "train.parquet" } },
    ],
    peers: [{ name: "The same table as CSV", job: "read", request: { streamed: "train.csv" } }],
    sets: ["parquet"],
    measures: [TIME, WASM_MEMORY, { key: "added", label: "the process's memory" }],
    sameResult: true,
  },

  scaling: {
    ours: [{ name: "CSV to `goss`, ten times the rows or columns", ...TRAINING }],
    peers: [{ name: "Itself at 60,000 x 20", ...TRAINING }],
    sets: [
      ["csv-100mb", "csv-10mb"],
      ["csv-wide", "csv-10mb"],
    ],
    measures: [TIME, WASM_MEMORY],
  },

  gigabyte: {
    ours: [{ name: "Peak memory from 1 GB of CSV to `goss`", ...TRAINING }],
    peers: [],
    sets: ["csv-1gb"],
    measures: [{ key: "peak", unit: ["GB", 1e9] }],
  },
};
