// Figures, and the Markdown table that shows them.

/**
 * @typedef {object} Figure
 * @property {string} work
 * @property {number} value NaN where the peer did not run.
 * @property {string} [unit] Without one, the value is a ratio or a score.
 * @property {string} [detail] The measurements behind the value.
 * @property {number} [atMost] The bar, where less is better.
 * @property {number} [atLeast] The bar, where more is better.
 * @property {number} [goal]
 * @property {Check} [check] A figure whose check fails does not meet its bar.
 *
 * @typedef {{ passed: boolean, text: string }} Check
 * @typedef {import("./runner.mjs").Result} Result
 * @typedef {(runner: import("./runner.mjs").Runner) => Figure[] | Promise<Figure[]>} Row
 */

/** @param {number} value */
export function rounded(value, digits = 3) {
  return Number.isFinite(value) ? `${Number(value.toPrecision(digits))}` : "–";
}

/** @param {number[]} values */
export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

/**
 * tabfit's time over another's.
 * @param {Result} ours
 * @param {string} name
 * @param {Result} theirs
 */
export function timeRatio(ours, name, theirs) {
  const detail = `${rounded(ours.seconds)} s; ${name} ${rounded(theirs.seconds)} s`;
  return { value: ours.seconds / theirs.seconds, detail };
}

/**
 * @param {Result} ours
 * @param {Result} theirs
 * @param {number} allowance How much higher, relatively, tabfit's test loss may be.
 * @returns {Check}
 */
export function lossCheck(ours, theirs, allowance) {
  const text = `test loss ${rounded(ours.loss, 4)} against ${rounded(theirs.loss, 4)}`;
  return { passed: ours.loss <= theirs.loss * (1 + allowance), text };
}

/** @param {Figure} figure */
function verdict({ value, atMost, atLeast, goal, check }) {
  if (Number.isNaN(value) || (atMost ?? atLeast) === undefined) return "";
  if (check && !check.passed) return "**no** (quality)";
  if (value > (atMost ?? Infinity) || value < (atLeast ?? -Infinity)) return "**no**";
  return goal !== undefined && value <= goal ? "yes, and the goal" : "yes";
}

/** @param {string[]} cells */
const line = (cells) => `| ${cells.join(" | ")} |`;

const COLUMNS = ["Row", "Work", "Result", "Bar", "Goal", "Met", "Measured"];
export const HEADER = `${line(COLUMNS)}\n${line(COLUMNS.map(() => "---"))}`;

/**
 * @param {string} row
 * @param {Figure} figure
 */
export function tableLine(row, figure) {
  const { work, value, unit, detail, atMost, atLeast, goal, check } = figure;
  const amount = (/** @type {number} */ number, digits = 4) =>
    `${rounded(number, digits)}${unit ? ` ${unit}` : ""}`;
  const isNearOne = !unit && value > 0.8 && value < 1.1;
  return line([
    `\`${row}\``,
    work,
    amount(value, isNearOne ? 4 : 3),
    atMost ? `≤ ${amount(atMost)}` : atLeast ? `≥ ${amount(atLeast)}` : "",
    goal ? amount(goal) : "",
    verdict(figure),
    [detail, check?.text].filter(Boolean).join("; "),
  ]);
}
