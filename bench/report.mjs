// From measurements to the Markdown table that shows them.

/**
 * @typedef {import("./runner.mjs").Case} Case
 * @typedef {import("./runner.mjs").Result} Result
 * @typedef {import("./runner.mjs").Row} Row
 *
 * @typedef {object} Measure
 * @property {string} key A field of the results.
 * @property {string} [label]
 * @property {[name: string, size: number]} [unit] For a row without a peer.
 */

/** @type {Measure} */
export const TIME = { key: "seconds", label: "time" };
/** @type {Measure} */
export const CPU_TIME = { key: "cpuSeconds", label: "CPU time" };
/** @type {Measure} */
export const WASM_MEMORY = { key: "memory", label: "the wasm's memory" };
/** @type {Measure} */
export const TEST_LOSS = { key: "loss", label: "test loss" };

/** How far tabfit may be above the peer, relatively, before the table says so. */
const NOTICED = { loss: 0.005, objective: 1e-6 };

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

/** @param {string[]} cells */
const line = (cells) => `| ${cells.join(" | ")} |`;

const COLUMNS = ["Row", "Work", "Peer", "Ratio", "Range"];
export const HEADER = `${line(COLUMNS)}\n${line(COLUMNS.map(() => "---"))}`;

/** @param {Result[]} peers */
const fastest = (peers) => peers.toSorted((a, b) => a.seconds - b.seconds)[0];

/**
 * @param {string} name
 * @param {Row} row
 * @param {Case[]} cases
 */
export function tableLines(name, { ours, peers, measures = [TIME], quality }, cases) {
  const rivals = peers.map((peer) => peer.name).join(" and ");
  const peer = peers.length > 1 ? `The faster of ${rivals}` : rivals;
  return ours.flatMap((side, at) => {
    const ratios = (/** @type {string} */ key, size = 1) =>
      cases.map((each) => each.ours[at]?.[key] / (fastest(each.peers)?.[key] ?? size));
    let caveat = "";
    if (quality && !measures.includes(TEST_LOSS)) {
      const excess = Math.max(...ratios(quality)) - 1;
      const what = quality === "loss" ? "test loss" : quality;
      if (excess > NOTICED[quality])
        caveat = ` (${what} up to ${rounded(100 * excess, 2)}% higher)`;
    }
    return measures.map(({ key, label, unit }) => {
      const values = ratios(key, unit?.[1]);
      const digits = key === TEST_LOSS.key ? 3 : 2;
      const show = (/** @type {number} */ value) =>
        value < 10 && !unit ? value.toFixed(digits) : `${rounded(value)} ${unit?.[0] ?? ""}`.trim();
      const range = `${show(Math.min(...values))} to ${show(Math.max(...values))}`;
      const work = `${side.name}${measures.length > 1 ? `: ${label}` : ""}${caveat}`;
      const figures = [show(geometricMean(values)), values.length > 1 ? range : ""];
      return line([`\`${name}\``, work, peer, ...figures]);
    });
  });
}

/**
 * What each side measured on one set.
 * @param {Case} measured
 */
export function details({ set, ours, peers }) {
  const number = (/** @type {string} */ key, /** @type {unknown} */ value) =>
    typeof value === "number" ? Number(rounded(value, key === "objective" ? 9 : 4)) : value;
  const side = (/** @type {Result} */ { name, ...figures }) =>
    `    ${name} ${JSON.stringify(figures, number).replaceAll('"', "")}`;
  return [`  ${set}`, ...ours.map(side), ...peers.map(side)].join("\n");
}
