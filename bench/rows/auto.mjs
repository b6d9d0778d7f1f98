// The default call: on real tables, and on small tables of awkward shapes.

import { CPU_TIME, TEST_LOSS, TIME, WASM_MEMORY } from "../report.mjs";

const CATBOOST = { name: "CatBoost's defaults", python: "trees.catboost" };
const ON_ONE_THREAD = /** @type {const} */ ({ job: "train", request: { threads: 1 } });

/** @param {number} copies */
const predicting = (copies) =>
  /** @type {const} */ ({
    job: "predictCopies",
    request: { copies, threads: 1, options: { algorithm: "gbdt", iterations: 1, leaves: 4 } },
  });

/** @type {Record<string, import("../runner.mjs").Row>} */
export const AUTO = {
  auto: {
    ours: [{ name: "`auto`, 300 to 5,000 rows, from a cold start", job: "coldStart" }],
    peers: [CATBOOST],
    sets: [
      "carData/Salaries",
      "carData/TitanicSurvival",
      "Ecdat/Yogurt",
      "ISLR/Wage",
      "openintro/email",
    ],
    measures: [TIME, TEST_LOSS],
    quality: "loss",
  },

  "auto-larger": {
    ours: [{ name: "`auto`, 4,500 to 21,000 rows, from a cold start", job: "coldStart" }],
    peers: [CATBOOST],
    sets: [
      "Ecdat/Star",
      "modeldata/wa_churn",
      "mlmRev/egsingle",
      "modeldata/check_times",
      "DAAG/nassCDS",
    ],
    measures: [TIME, TEST_LOSS],
    quality: "loss",
  },

  shapes: {
    ours: [{ name: "CPU time of `auto` on awkward shapes", ...ON_ONE_THREAD }],
    peers: [{ name: "Itself on a plain 20,000 x 8", ...ON_ONE_THREAD }],
    sets: [
      ["5000-levels", "plain"],
      ["200-classes", "plain"],
      ["2000-words", "plain"],
      ["10000-columns", "plain"],
    ],
    measures: [CPU_TIME],
  },

  tenfold: {
    ours: [{ name: "`auto`, ten times along an awkward axis", ...ON_ONE_THREAD }],
    peers: [{ name: "Itself at the first size", ...ON_ONE_THREAD }],
    sets: [
      ["50000-levels", "5000-levels"],
      // Ten times 200 classes would be past the limit.
      ["1000-classes", "100-classes"],
      ["1000-intents", "100-intents"],
      ["20000-words", "2000-words"],
      ["100000-columns", "10000-columns"],
    ],
    measures: [CPU_TIME, WASM_MEMORY],
  },

  "predict-classes": {
    ours: [{ name: "Predicting 600,000 rows of 1,000 classes", ...predicting(300) }],
    peers: [{ name: "Itself on 60,000", ...predicting(30) }],
    sets: ["1000-classes"],
    measures: [CPU_TIME, WASM_MEMORY],
  },
};
