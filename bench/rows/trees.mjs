// The speed and memory of boosted trees.

import { statSync } from "node:fs";
import { join } from "node:path";
import { lossCheck, rounded, timeRatio } from "../report.mjs";
import { inTurns } from "../runner.mjs";

/**
 * @typedef {import("../runner.mjs").Runner} Runner
 * @typedef {import("../runner.mjs").Result} Result
 */

export const GBDT = /** @type {const} */ ({ options: { algorithm: "gbdt" } });
export const GOSS = /** @type {const} */ ({ options: { algorithm: "goss" } });

/**
 * @param {Result} ours
 * @param {Result} theirs
 */
function aucCheck(ours, theirs) {
  const text = `AUC ${rounded(ours.auc, 4)} against ${rounded(theirs.auc, 4)}`;
  return { passed: ours.auc >= theirs.auc - 0.002, text };
}

/**
 * @param {string} shape
 * @param {(runner: Runner) => import("../jobs.mjs").Data} dataOf
 * @returns {import("../report.mjs").Row}
 */
function otherShape(shape, dataOf) {
  return (runner) => {
    const data = dataOf(runner);
    const ours = runner.tabfit("trainAndTest", data, GBDT);
    const theirs = runner.peer("trees.lightgbm", data, { goss: false });
    const [ratio, check] = [timeRatio(ours, "LightGBM", theirs), lossCheck(ours, theirs, 0.015)];
    return [{ work: `\`gbdt\`, ${shape}`, ...ratio, atMost: 1, goal: 0.5, check }];
  };
}

/**
 * The speed-up of two threads over one.
 * @param {Runner} runner
 * @param {import("../node-job.mjs").JobName} job
 * @param {string} set
 * @param {Partial<import("../jobs.mjs").Request>} changes
 */
export async function speedUp(runner, job, set, changes) {
  const data = runner.synthetic(set);
  const on = (/** @type {number} */ threads) => () =>
    runner.tabfitAfresh(job, data, { ...changes, threads });
  const [{ seconds: one }, { seconds: two }] = await inTurns(on(1), on(2));
  return { value: one / two, detail: `${rounded(one)} s on one, ${rounded(two)} s on two` };
}

/** @type {Record<string, import("../report.mjs").Row>} */
export const TREES = {
  gbdt(runner) {
    const data = runner.synthetic("dense");
    const ours = runner.tabfit("trainAndTest", data, GBDT);
    const lightgbm = runner.peer("trees.lightgbm", data, { goss: false });
    const xgboost = runner.peer("trees.xgboost", data);
    const { detail } = timeRatio(ours, "LightGBM", lightgbm);
    return [
      {
        work: "`gbdt`, 500,000 x 28, over the faster peer",
        value: ours.seconds / Math.min(lightgbm.seconds, xgboost.seconds),
        detail: `${detail}; XGBoost ${rounded(xgboost.seconds)} s`,
        atMost: 0.6,
        goal: 0.35,
        check: aucCheck(ours, xgboost.seconds < lightgbm.seconds ? xgboost : lightgbm),
      },
    ];
  },

  goss(runner) {
    const data = runner.synthetic("dense");
    const ours = runner.tabfit("trainAndTest", data, GOSS);
    const plain = runner.tabfit("trainAndTest", data, GBDT);
    const theirs = runner.peer("trees.lightgbm", data, { goss: true });
    const [ratio, check] = [timeRatio(ours, "LightGBM's GOSS", theirs), aucCheck(ours, theirs)];
    return [
      { work: "`goss`, 500,000 x 28", ...ratio, atMost: 0.45, goal: 0.25, check },
      { work: "`goss` over `gbdt`", ...timeRatio(ours, "`gbdt`", plain), atMost: 1 },
    ];
  },

  adult: otherShape("adult (categories, blanks), from CSV", (runner) => runner.real("adult")),
  wide: otherShape("5,000 x 2,000", (runner) => runner.synthetic("wide")),
  classes: otherShape("ten classes, 50,000 x 28", (runner) => runner.synthetic("classes")),
  "sparse-trees": otherShape("sparse, 20,000 x 47,000", (runner) => runner.synthetic("text-20k")),

  predict(runner) {
    const data = runner.synthetic("dense");
    const ours = runner.tabfit("predict", data, GBDT);
    const ratio = timeRatio(ours, "LightGBM", runner.peer("trees.lightgbm_predict", data));
    return [{ work: "Predicting 500,000 rows with 100 trees", ...ratio, atMost: 0.7, goal: 0.3 }];
  },

  latency(runner) {
    const value = runner.tabfit("latency", runner.synthetic("dense-200k"), GBDT).seconds * 1e6;
    return [{ work: "`tabfit/predict`: one row, 100 trees", value, unit: "µs", atMost: 20 }];
  },

  async threads(runner) {
    const large = [];
    for (const changes of [GBDT, GOSS]) {
      const work = `\`${changes.options.algorithm}\`, 500,000 x 28`;
      const measured = await speedUp(runner, "train", "dense", changes);
      large.push({ work: `Two threads over one: ${work}`, ...measured, atLeast: 1.7 });
    }
    const small = await speedUp(runner, "train", "dense-200k", GOSS);
    return [
      ...large,
      { work: "Two threads over one: `goss`, 200,000 x 28", ...small, atLeast: 1.5 },
    ];
  },

  memory(runner) {
    const data = runner.synthetic("dense");
    const input = statSync(join(data.folder, "train.values")).size;
    const { added } = runner.tabfit("memory", data, GBDT);
    const detail = `${rounded(added / 1e6)} MB on top of an input of ${rounded(input / 1e6)} MB`;
    const work = "Peak memory beside the input array, over its size: `gbdt`, 500,000 x 28";
    return [{ work, value: added / input, detail, atMost: 2 }];
  },

  "cold-start"(runner) {
    const data = runner.synthetic("csv-1k");
    return /** @type {const} */ (["gbdt", "auto"]).map((algorithm) => {
      const once = () => runner.tabfitAfresh("coldStart", data, { options: { algorithm } }).seconds;
      const value = 1000 * Math.min(...Array.from({ length: runner.settings.repeat.runs }, once));
      return { work: `Cold start, 1,000 rows: \`${algorithm}\``, value, unit: "ms", atMost: 300 };
    });
  },
};
