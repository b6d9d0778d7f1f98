// The speed of the linear solvers.

import { lossCheck, timeRatio } from "../report.mjs";
import { ONCE } from "../runner.mjs";
import { speedUp } from "./trees.mjs";

const GAP = 1e-6;
const BARS = { atMost: 1, goal: 0.5 };

/**
 * The time to come within GAP of the minimum.
 * @param {string} work
 * @param {string} set
 * @param {{ l1: number, l2: number }} penalty
 * @param {"cd" | "cg"} algorithm
 * @param {[name: string, peer: string]} rival
 * @returns {import("../report.mjs").Row}
 */
function toMinimum(work, set, penalty, algorithm, [name, peer]) {
  return (runner) => {
    const data = runner.synthetic(set);
    const theirs = runner.peer(peer, data, { ...penalty, gap: GAP });
    const options = { algorithm, ...penalty, standardize: false, tolerance: GAP };
    const ours = runner.tabfit("train", data, { options });
    const gap = ours.objective / theirs.minimum - 1;
    const text = `\`${algorithm}\` ends ${gap.toExponential(1)} from the minimum`;
    const ratio = timeRatio(ours, `${name} (${theirs.solver ?? "not run"})`, theirs);
    return [{ work, ...ratio, ...BARS, check: { passed: Math.abs(gap) <= GAP, text } }];
  };
}

/** @type {[string, string]} */
const LIBLINEAR = ["LIBLINEAR", "linear.liblinear"];
const SPARSE = "Sparse logistic, 200,000 x 47,000";

/** @type {Record<string, import("../report.mjs").Row>} */
export const LINEAR = {
  l2: toMinimum(`${SPARSE}, L2`, "text", { l1: 0, l2: 1e-6 }, "cg", LIBLINEAR),
  l1: toMinimum(`${SPARSE}, L1`, "text", { l1: 2e-5, l2: 0 }, "cd", LIBLINEAR),
  "elastic-net": toMinimum(
    "Dense elastic net, 100,000 x 200",
    "correlated",
    { l1: 0.01, l2: 0.01 },
    "cd",
    ["scikit-learn", "linear.elastic_net"],
  ),

  /** The fewest iterations that match Vowpal Wabbit's test loss. */
  vw(runner) {
    const data = runner.synthetic("vw");
    const theirs = runner.peer("files.vowpal_wabbit", data);
    for (let iterations = 1; ; iterations++) {
      const options = /** @type {const} */ ({ algorithm: "cg", iterations });
      const { loss } = runner.tabfit("trainAndTest", data, { options, ...ONCE });
      if (loss > theirs.loss && iterations < 8) continue;
      const ours = runner.tabfit("trainAndTest", data, { options });
      const work = `A VW file of 200,000 lines to a model: \`cg\`, \`iterations\` ${iterations}`;
      const ratio = timeRatio(ours, "Vowpal Wabbit", theirs);
      return [{ work, ...ratio, ...BARS, check: lossCheck(ours, theirs, 0) }];
    }
  },

  /** An iteration of `momentum` is a full gradient and little else. */
  async gradient(runner) {
    const measured = await speedUp(runner, "iteration", "text", {
      options: { algorithm: "momentum", iterations: 80, l2: 1e-7, tolerance: 0 },
      ...ONCE,
    });
    return [{ work: "Two threads over one: the full gradient", ...measured, atLeast: 1.7 }];
  },
};
