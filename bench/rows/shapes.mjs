// What the default call costs on small tables of awkward shapes.

import { rounded } from "../report.mjs";
import { ONCE } from "../runner.mjs";

/**
 * @typedef {import("../runner.mjs").Result} Result
 * @typedef {[rows: number, size: number]} Size
 * @type {{ shape: string, unit: string, size: Size, atMost: number, base?: Size, tenfold: Size }[]}
 */
const AWKWARD = [
  { shape: "levels", unit: "levels", size: [20_000, 5000], atMost: 2, tenfold: [200_000, 50_000] },
  // Ten times 200 classes would be past the limit.
  {
    shape: "classes",
    unit: "classes",
    size: [2000, 200],
    atMost: 4,
    base: [2000, 100],
    tenfold: [2000, 1000],
  },
  { shape: "text", unit: "words", size: [500, 2000], atMost: 4, tenfold: [500, 20_000] },
  { shape: "wide", unit: "columns", size: [50, 10_000], atMost: 4, tenfold: [50, 100_000] },
];

/**
 * @param {Result} ours
 * @param {Result} base
 */
function cpuRatio(ours, base) {
  const detail = `${rounded(ours.cpuSeconds)} s; base ${rounded(base.cpuSeconds)} s`;
  return { value: ours.cpuSeconds / base.cpuSeconds, detail };
}

/** @type {Record<string, import("../report.mjs").Row>} */
export const SHAPES = {
  shapes(runner) {
    const measure = (/** @type {string} */ shape, /** @type {Size} */ size) =>
      runner.tabfit("train", runner.shaped(shape, ...size), { threads: 1, ...ONCE });
    const plain = measure("levels", [20_000, 0]);
    return AWKWARD.flatMap(({ shape, unit, size, atMost, base = size, tenfold }) => {
      const name = (/** @type {Size} */ [rows, count]) =>
        `${rows.toLocaleString("en")} rows of ${count.toLocaleString("en")} ${unit}`;
      const [small, large] = [measure(shape, base), measure(shape, tenfold)];
      const grown = `\`auto\`, ${name(tenfold)} over ${name(base)}`;
      const detail = `${rounded(large.memory / 1e6)} MB; base ${rounded(small.memory / 1e6)} MB`;
      return [
        {
          work: `\`auto\`, ${name(size)} over a plain 20,000 x 8: CPU time`,
          ...cpuRatio(measure(shape, size), plain),
          atMost,
        },
        { work: `${grown}: CPU time`, ...cpuRatio(large, small), atMost: 12 },
        { work: `${grown}: memory`, value: large.memory / small.memory, detail, atMost: 12 },
      ];
    });
  },

  "predict-classes"(runner) {
    const data = runner.shaped("classes", 2000, 1000);
    /** @type {import("tabfit").TrainOptions} */
    const options = { algorithm: "gbdt", iterations: 1, leaves: 4 };
    const small = runner.tabfit("predict30Copies", data, { options, threads: 1, ...ONCE });
    const large = runner.tabfit("predict300Copies", data, { options, threads: 1, ...ONCE });
    const work = "Predicting 600,000 rows of 1,000 classes over 60,000";
    const detail = `${rounded(large.memory / 1e6)} MB; base ${rounded(small.memory / 1e6)} MB`;
    return [
      { work: `${work}: CPU time`, ...cpuRatio(large, small), atMost: 12 },
      { work: `${work}: memory`, value: large.memory / small.memory, detail, atMost: 12 },
    ];
  },
};
