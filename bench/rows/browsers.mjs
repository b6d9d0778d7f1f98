// The package in browsers, and the page.

import { join } from "node:path";
import { run } from "../../scripts/run.mjs";
import { inBrowser } from "../browser/launch.mjs";
import { timeRatio } from "../report.mjs";
import { inTurns } from "../runner.mjs";
import { GBDT, GOSS } from "./trees.mjs";

const SPARSE = /** @type {const} */ ({
  options: { algorithm: "cd", l1: 2e-5, l2: 0, standardize: false },
});

const WORK = /** @type {const} */ ([
  { work: "`gbdt`, 500,000 x 28", job: "trainAndTest", set: "dense", changes: GBDT },
  { work: "`goss`, 500,000 x 28", job: "trainAndTest", set: "dense", changes: GOSS },
  { work: "sparse logistic, L1", job: "train", set: "text", changes: SPARSE },
  { work: "reading 50 MB of CSV", job: "read", set: "csv-50mb", changes: {} },
]);

/**
 * @param {Parameters<typeof inBrowser>[0]} browser
 * @param {{ atMost?: number }} bar
 * @returns {import("../report.mjs").Row}
 */
const overNode = (browser, bar) => async (runner) => {
  const figures = [];
  for (const { work, job, set, changes } of WORK) {
    const data = runner.synthetic(set);
    const [node, ours] = await inTurns(
      () => runner.tabfitAfresh(job, data, changes),
      () => inBrowser(browser, job, runner.request(data, changes)),
    );
    runner.log(`  ${browser} ${job}`, ours);
    const passed = ["loss", "objective", "rows"].every((key) => ours[key] === node[key]);
    const check = { passed, text: passed ? "the same result" : "another result" };
    const ratio = timeRatio(ours, "Node", node);
    figures.push({ work: `${browser} over Node: ${work}`, ...ratio, ...bar, check });
  }
  return figures;
};

/** @type {Record<string, import("../report.mjs").Row>} */
export const BROWSERS = {
  chromium: overNode("Chromium", { atMost: 1.15 }),
  firefox: overNode("Firefox", {}),

  async page(runner) {
    await run("webpack", ["--stats", "errors-only"]);
    const file = join(runner.synthetic("csv-100mb").folder, "train.csv");
    const { measureLongTasks } = await import("../browser/long-tasks.mjs");
    const { longestMs } = await measureLongTasks(file);
    const work = "The page's longest main-thread task: 100 MB read and trained";
    const detail = longestMs ? "" : "none reached the 50 ms from which browsers report them";
    return [{ work, value: longestMs || 50, unit: "ms", detail, atMost: 100 }];
  },
};
