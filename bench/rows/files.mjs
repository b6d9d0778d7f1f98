// Reading files, and how cost grows with their size.

import { rounded, timeRatio } from "../report.mjs";
import { inTurns } from "../runner.mjs";
import { GOSS } from "./trees.mjs";

/** @type {Record<string, import("../report.mjs").Row>} */
export const FILES = {
  csv(runner) {
    const data = runner.synthetic("csv-50mb");
    const [ours, theirs] = [runner.tabfit("read", data), runner.peer("files.read_csv", data)];
    const passed = ours.rows === theirs.rows && ours.missing === theirs.missing;
    const check = {
      passed,
      text: `${passed ? "the same" : "different"} counts of rows and blanks`,
    };
    const ratio = timeRatio(ours, "pandas", theirs);
    return [{ work: "Reading 50 MB of CSV", ...ratio, atMost: 1.5, goal: 0.7, check }];
  },

  async parquet(runner) {
    const data = runner.synthetic("parquet");
    const [parquet, csv] = await inTurns(
      () => runner.tabfitAfresh("readParquet", data),
      () => runner.tabfitAfresh("readCsv", data),
    );
    const work = "Reading 1,000,000 x 20 as Parquet";
    const memory = (/** @type {string} */ what, /** @type {"memory" | "added"} */ field) => ({
      work: `${work}: ${what}`,
      value: parquet[field] / csv[field],
      detail: `${rounded(parquet[field] / 1e6)} MB; CSV ${rounded(csv[field] / 1e6)} MB`,
      atMost: 1,
    });
    return [
      { work: `${work}: time`, ...timeRatio(parquet, "CSV", csv), atMost: 2 },
      memory("the wasm's memory", "memory"),
      memory("the process's memory", "added"),
    ];
  },

  scaling(runner) {
    const measure = (/** @type {string} */ set) =>
      runner.tabfit("train", runner.synthetic(set), GOSS);
    const base = measure("csv-base");
    return Object.entries({ rows: "csv-100mb", columns: "csv-wide" }).flatMap(([grown, set]) => {
      const large = measure(set);
      const work = `Ten times the ${grown} of a 60,000 x 20 CSV file, \`goss\``;
      const detail = `${rounded(large.memory / 1e6)} MB; base ${rounded(base.memory / 1e6)} MB`;
      return [
        { work: `${work}: time`, ...timeRatio(large, "base", base), atMost: 12 },
        { work: `${work}: memory`, value: large.memory / base.memory, detail, atMost: 12 },
      ];
    });
  },

  gigabyte(runner) {
    const { peak, seconds } = runner.tabfit("memory", runner.synthetic("csv-1gb"), GOSS);
    const work = "Peak memory: a 1 GB CSV file, read and trained with `goss`";
    return [{ work, value: peak / 1e9, unit: "GB", detail: `${rounded(seconds)} s`, atMost: 2.5 }];
  },
};
