// Linear models.

/** @typedef {import("../runner.mjs").Side} Side */

const GAP = 1e-6;
const SPARSE = ["words", "topics", "flights-sparse"];

/**
 * A row in which both sides come within GAP of the minimum.
 * @param {string} work
 * @param {{ l1: number, l2: number }} penalty
 * @param {("cd" | "cg" | "svrg")[]} algorithms
 * @param {Side} peer
 * @param {string[]} sets
 * @returns {import("../runner.mjs").Row}
 */
function toMinimum(work, penalty, algorithms, peer, sets) {
  const options = { ...penalty, standardize: false, tolerance: GAP };
  return {
    ours: algorithms.map((algorithm) => ({
      name: `${work}, \`${algorithm}\``,
      job: "train",
      request: { options: { algorithm, ...options } },
    })),
    peers: [
      {
        ...peer,
        tune: "linear.fastest_solver",
        keepsTuning: true,
        request: { ...penalty, gap: GAP },
      },
    ],
    sets,
    quality: "objective",
  };
}

const LIBLINEAR = { name: "LIBLINEAR (one thread)", python: "linear.to_minimum" };
const ELASTIC_NET = { name: "scikit-learn's `ElasticNet`", python: "linear.to_minimum" };

/**
 * @param {string} name
 * @param {object} options
 * @returns {Side}
 */
const fromVwFile = (name, options) => ({
  name: `A VW file to a model, ${name}`,
  job: "train",
  request: { streamed: "train.vw", options },
});

/**
 * @param {string} name
 * @param {object} options
 * @returns {Side}
 */
const path = (name, options) => ({ name, job: "train", request: { options } });

/** @type {Record<string, import("../runner.mjs").Row>} */
export const LINEAR = {
  l2: toMinimum("Sparse logistic L2", { l1: 0, l2: 1e-6 }, ["cg", "cd", "svrg"], LIBLINEAR, SPARSE),
  l1: toMinimum("Sparse logistic L1", { l1: 2e-5, l2: 0 }, ["cd"], LIBLINEAR, SPARSE),
  "elastic-net": toMinimum("Dense elastic net", { l1: 0.01, l2: 0.01 }, ["cd"], ELASTIC_NET, [
    "correlated",
  ]),

  "lasso-cv": {
    ours: [path("A cross-validated lasso path", { algorithm: "cd", l1: "cv" })],
    peers: [{ name: "scikit-learn's `LassoCV`", python: "linear.cross_validated" }],
    sets: ["mixed-wide", "correlated", "ggplot2/diamonds"],
    quality: "loss",
  },

  "logistic-cv": {
    ours: [path("A cross-validated logistic L2 path", { algorithm: "cd", l2: "cv" })],
    peers: [{ name: "scikit-learn's `LogisticRegressionCV`", python: "linear.cross_validated" }],
    sets: ["dense-40k", "DAAG/nassCDS", "modeldata/wa_churn"],
    quality: "loss",
  },

  vw: {
    ours: [
      fromVwFile("`cg` at its defaults", { algorithm: "cg" }),
      fromVwFile("five iterations of `cg`", { algorithm: "cg", iterations: 5 }),
    ],
    peers: [
      { name: "Vowpal Wabbit (one thread learns, one parses)", python: "files.vowpal_wabbit" },
    ],
    sets: ["words-vw", "topics-vw", "flights-vw"],
    quality: "loss",
  },
};
