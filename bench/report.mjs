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

/** @param {(Figure & { row: string })[]} figures */
export function markdown(figures) {
  const lines = figures.map((figure) => {
    const { row, work, value, unit, detail, atMost, atLeast, goal, check } = figure;
    const amount = (/** @type {number} */ number, digits = 4) =>
      `${rounded(number, digits)}${unit ? ` ${unit}` : ""}`;
    return [
      `\`${row}\``,
      work,
      amount(value, unit || value < 0.8 || value > 1.1 ? 3 : 4),
      atMost ? `≤ ${amount(atMost)}` : atLeast ? `≥ ${amount(atLeast)}` : "",
      goal ? amount(goal) : "",
      verdict(figure),
      [detail, check?.text].filter(Boolean).join("; "),
    ];
  });
  const header = ["Row", "Work", "Result", "Bar", "Goal", "Met", "Measured"];
  const table = [header, header.map(() => "---"), ...lines];
  return table.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
