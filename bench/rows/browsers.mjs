// The package in browsers, and the page.

import { join } from "node:path";
import { run } from "../../scripts/run.mjs";
import { inBrowser } from "../browser/launch.mjs";
import { GBDT } from "./trees.mjs";

/**
 * @param {string} work
 * @param {"train" | "read"} job
 * @param {string} set
 * @param {Partial<import("../jobs.mjs").Request>} request
 * @returns {import("../runner.mjs").Row}
 */
const overNode = (work, job, set, request = {}) => ({
  ours: /** @type {const} */ (["Chromium", "Firefox"]).map((browser) => ({
    name: `${work} in ${browser}`,
    measure: (asked) => inBrowser(browser, job, asked),
    request,
  })),
  peers: [{ name: "Itself in Node", job, request }],
  sets: [set],
  sameResult: true,
});

/** @param {import("../jobs.mjs").Request} request */
async function longestTask({ data }) {
  await run("webpack", ["--stats", "none"]);
  const { measureLongTasks } = await import("../browser/long-tasks.mjs");
  const { longestMs } = await measureLongTasks(join(data.folder, "train.csv"));
  // Browsers report no task under 50 ms.
  return { seconds: Math.max(longestMs, 50) / 1000 };
}

/** @type {Record<string, import("../runner.mjs").Row>} */
export const BROWSERS = {
  "browser-gbdt": overNode("`gbdt`", "train", "dense", GBDT),
  "browser-l1": overNode("Sparse logistic L1", "train", "words", {
    options: { algorithm: "cd", l1: 2e-5 },
  }),
  "browser-csv": overNode("Reading CSV", "read", "csv-50mb"),

  page: {
    ours: [{ name: "The page's longest task on 100 MB of CSV, at most", measure: longestTask }],
    peers: [],
    sets: ["csv-100mb"],
    measures: [{ key: "seconds", unit: ["ms", 1e-3] }],
  },
};
