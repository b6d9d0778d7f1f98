// Measures a row: on each of its sets, every side takes the same number of turns.

import { ScriptError } from "../scripts/run.mjs";
import { inNode, inPython } from "./processes.mjs";
import { median } from "./report.mjs";

/**
 * @typedef {import("./jobs.mjs").Data} Data
 * @typedef {import("./jobs.mjs").Request} Request
 * @typedef {Record<string, any>} Result What a job or a peer printed.
 *
 * @typedef {object} Side
 * @property {string} name For tabfit, the work as the table calls it.
 * @property {keyof typeof import("./jobs.mjs").JOBS} [job] tabfit's job, in Node.
 * @property {string} [python] Or else a function in peers/.
 * @property {(request: Request) => Promise<Result>} [measure] Or else any other way to a result.
 * @property {string} [tune] A function in peers/ that finds the peer's fastest settings first.
 * @property {boolean} [keepsTuning] Whether that takes long, and is kept with the data.
 * @property {Partial<Request> & Record<string, unknown>} [request]
 *
 * @typedef {object} Row
 * @property {Side[]} ours
 * @property {Side[]} peers The fastest counts.
 * @property {(string | [ours: string, theirs: string])[]} sets Names in peers/sets.py.
 * @property {import("./report.mjs").Measure[]} [measures] By default, the time.
 * @property {"loss" | "objective"} [quality] What tabfit must not give up for its speed.
 * @property {boolean} [sameResult] Whether all sides must give the very same.
 *
 * @typedef {{ set: string, ours: Result[], peers: Result[] }} Case Each side's medians on a set.
 *
 * @typedef {object} Settings
 * @property {string} python
 * @property {string} cache
 * @property {number} scale
 * @property {number} threads
 * @property {number} runs
 * @property {import("tabfit").TrainOptions} options
 */

/**
 * @param {Side} side
 * @param {Data} data
 * @param {Row} row
 * @param {Settings} settings
 * @returns {(turn: number) => Promise<Result>}
 */
function ready({ job, python = "", measure, tune, request }, data, row, settings) {
  const asked = { data, threads: settings.threads, ...request };
  const tuned = tune && inPython(settings.python, tune, asked);
  const options = { ...request?.options, ...settings.options };
  return async (turn) => {
    // Each side's model is the same every time, so it is tested once.
    const test = row.quality === "loss" && turn === 0;
    if (measure) return measure({ ...asked, test, options });
    if (job) return inNode(job, { ...asked, test, options });
    return { ...tuned, ...inPython(settings.python, python, { ...asked, ...tuned, test }) };
  };
}

/**
 * Makes a row's sets unless they are on disk, and gives tabfit's and the peers' for each case.
 * @param {Row} row
 * @param {Settings} settings
 */
function dataOf({ sets }, { python, cache, scale }) {
  const made = inPython(python, "sets.make", { cache, names: sets.flat(), scale });
  return sets.map((entry) => {
    const [set, other] = typeof entry === "string" ? [entry, entry] : entry;
    const [ours, theirs] = /** @type {[Data, Data]} */ ([made[set], made[other]]);
    return { set, ours, theirs };
  });
}

/**
 * Does beforehand all that is kept on disk. None of it needs a quiet machine.
 * @param {Row} row
 * @param {Settings} settings
 */
export function prepare(row, settings) {
  const peers = row.peers.filter((peer) => peer.keepsTuning);
  for (const { theirs } of dataOf(row, settings)) {
    for (const peer of peers) ready(peer, theirs, row, { ...settings, threads: 1 });
  }
}

/**
 * @param {Result[]} results
 * @returns {Result}
 */
function medians(results) {
  const middle = (/** @type {[string, unknown]} */ [key, first]) => {
    const values = results.map((result) => result[key]).filter(Number.isFinite);
    return [key, values.length > 0 ? median(values) : first];
  };
  const turns = results.map((result) => result.seconds);
  return { ...Object.fromEntries(Object.entries(results[0] ?? {}).map(middle)), turns };
}

/**
 * @param {Row} row
 * @param {Settings} settings
 * @returns {AsyncGenerator<Case>}
 */
export async function* measure(row, settings) {
  const names = [...row.ours, ...row.peers].map(({ name }) => name);
  for (const { set, ours, theirs } of dataOf(row, settings)) {
    const sides = [
      ...row.ours.map((side) => ready(side, ours, row, settings)),
      ...row.peers.map((side) => ready(side, theirs, row, settings)),
    ];
    const results = sides.map(() => /** @type {Result[]} */ ([]));
    for (let turn = 0; turn < settings.runs; turn++) {
      for (const [at, side] of sides.entries()) results[at]?.push(await side(turn));
    }
    const outcomes = new Set(results.flat().map((result) => result.contents ?? result.objective));
    if (row.sameResult && outcomes.size > 1) {
      throw new ScriptError(`The sides differ on ${set}: ${[...outcomes].join("; ")}.`);
    }
    const all = results.map((each, at) => ({ name: names[at], ...medians(each) }));
    yield { set, ours: all.slice(0, row.ours.length), peers: all.slice(row.ours.length) };
  }
}
