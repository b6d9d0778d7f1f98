// Boosted trees.

/** @typedef {import("../runner.mjs").Side} Side */

export const GBDT = /** @type {const} */ ({ options: { algorithm: "gbdt" } });
export const GOSS = /** @type {const} */ ({ options: { algorithm: "goss" } });

const LARGE = ["dense", "mixed", "flights"];

/** @type {Side} */
const LIGHTGBM = { name: "LightGBM", python: "trees.lightgbm", tune: "trees.lightgbm_layout" };

/** @type {Record<string, import("../runner.mjs").Row>} */
export const TREES = {
  gbdt: {
    ours: [{ name: "`gbdt`, 200,000 to 500,000 rows", job: "train", request: GBDT }],
    peers: [LIGHTGBM, { name: "XGBoost", python: "trees.xgboost" }],
    sets: LARGE,
    quality: "loss",
  },

  goss: {
    ours: [{ name: "`goss`, 200,000 to 500,000 rows", job: "train", request: GOSS }],
    peers: [{ ...LIGHTGBM, name: "LightGBM's GOSS", request: { goss: true } }],
    sets: LARGE,
    quality: "loss",
  },

  "gbdt-shapes": {
    ours: [
      { name: "`gbdt` on wide, sparse, ten-class and small data", job: "train", request: GBDT },
    ],
    peers: [LIGHTGBM],
    sets: ["wide", "words-20k", "classes", "DAAG/nassCDS"],
    quality: "loss",
  },

  predict: {
    ours: [{ name: "Predicting with 100 trees", job: "predict", request: GBDT }],
    peers: [{ name: "LightGBM", python: "trees.lightgbm_predict" }],
    sets: LARGE,
  },

  explain: {
    ours: [{ name: "`explain`, 10,000 rows of 100 trees", job: "explain", request: GBDT }],
    peers: [{ name: "LightGBM's `pred_contrib`", python: "trees.lightgbm_explain" }],
    sets: ["dense-40k", "mixed-40k", "ggplot2/diamonds"],
  },

  latency: {
    ours: [{ name: "`tabfit/predict`, one row of 100 trees", job: "latency", request: GBDT }],
    peers: [],
    sets: ["dense-40k"],
    measures: [{ key: "seconds", unit: ["µs", 1e-6] }],
  },

  threads: {
    ours: [{ name: "`gbdt` on all threads", job: "train", request: GBDT }],
    peers: [{ name: "Itself on one", job: "train", request: { ...GBDT, threads: 1 } }],
    sets: LARGE,
    sameResult: true,
  },

  memory: {
    ours: [{ name: "Memory that `gbdt` adds to an array of 56 MB", job: "train", request: GBDT }],
    peers: [],
    sets: ["dense"],
    measures: [{ key: "added", unit: ["MB", 1e6] }],
  },
};
