// The speed of the linear solvers.

import { lossCheck, timeRatio } from "../report.mjs";
import { speedUp } from "./trees.mjs";

const GAP = 1e-6;
const BARS = { atMost: 1, goal: 0.5 };

/**
 * The time to come within GAP of the minimum, for the fastest of some solvers.
 * @param {string} work
 * @param {string} set
 * @param {{ l1: number, l2: number }} penalty
 * @param {("cd" | "cg" | "svrg")[]} algorithms
 * @param {[name: string, peer: string]} rival
 * @returns {import("../report.mjs").Row}
 */
function toMinimum(work, set, penalty, algorithms, [name, peer]) {
  return (runner) => {
    const data = runner.synthetic(set);
    const theirs = runner.peer(peer, data, { ...penalty, gap: GAP });
    const runs = algorithms.map((algorithm) => {
      const options = { algorithm, ...penalty, standardize: false, tolerance: GAP, timeLimit: 15 };
      const { seconds, objective } = runner.tabfit("train", data, { options });
      const gap = objective / theirs.minimum - 1;
      const text = `\`${algorithm}\` ends ${gap.toExponential(1)} from the minimum`;
      return { seconds, check: { passed: Math.abs(gap) <= GAP, text } };
    });
    const ours = runs.reduce((best, run) =>
      (run.check.passed === best.check.passed ? run.seconds < best.seconds : run.check.passed)
        ? run
        : best,
    );
    const ratio = timeRatio(ours, `${name} (${theirs.solver})`, theirs);
    return [{ work, ...ratio, ...BARS, check: ours.check }];
  };
}

/** @type {[string, string]} */
const LIBLINEAR = ["LIBLINEAR", "linear.liblinear"];
const SPARSE = "Sparse logistic, 200,000 x 47,000";

/** @type {Record<string, import("../report.mjs").Row>} */
export const LINEAR = {
  l2: toMinimum(`${SPARSE}, L2`, "text", { l1: 0, l2: 1e-6 }, ["cd", "cg", "svrg"], LIBLINEAR),
  l1: toMinimum(`${SPARSE}, L1`, "text", { l1: 2e-5, l2: 0 }, ["cd"], LIBLINEAR),
  "elastic-net": toMinimum(
    "Dense elastic net, 100,000 x 200",
    "correlated",
    { l1: 0.01, l2: 0.01 },
    ["cd"],
    ["scikit-learn", "linear.elastic_net"],
  ),

  /** The fewest passes that match Vowpal Wabbit's test loss. */
  vw(runner) {
    const data = runner.synthetic("vw");
    const theirs = runner.peer("files.vowpal_wabbit", data);
    for (let iterations = 1; ; iterations++) {
      const options = /** @type {const} */ ({ algorithm: "adagrad", iterations });
      const ours = runner.tabfit("trainAndTest", data, { options });
      if (ours.loss > theirs.loss && iterations < 5) continue;
      const work = `A VW file of 200,000 lines to a model: \`adagrad\`, \`iterations\` ${iterations}`;
      const ratio = timeRatio(ours, "Vowpal Wabbit", theirs);
      return [{ work, ...ratio, ...BARS, check: lossCheck(ours, theirs, 0) }];
    }
  },

  /** An iteration of `momentum` is a full gradient and little else. */
  gradient(runner) {
    const measured = speedUp(runner, "iteration", "text", {
      options: { algorithm: "momentum", iterations: 80, l2: 1e-7, tolerance: 0 },
      repeat: { runs: 1, seconds: 0 },
    });
    return [{ work: "Two threads over one: the full gradient", ...measured, atLeast: 1.7 }];
  },
};
