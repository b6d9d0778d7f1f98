// tabfit's side of every measurement. The same code runs in Node and in browsers.

/**
 * @typedef {import("tabfit").TrainOptions} TrainOptions
 *
 * @typedef {object} Data A set that peers/store.py has written.
 * @property {string} folder
 * @property {"dense" | "csr" | "csv" | "vw"} layout
 * @property {"squared" | "logistic" | "softmax"} loss
 * @property {number} cols
 * @property {string} [target]
 *
 * @typedef {object} Request
 * @property {Data} data
 * @property {number} threads
 * @property {{ runs: number, seconds: number }} repeat
 * @property {TrainOptions} [options]
 *
 * @typedef {object} Host What differs between Node and a browser.
 * @property {() => Promise<typeof import("tabfit")>} tabfit
 * @property {(file: string) => Promise<ArrayBuffer>} read
 * @property {(file: string) => Promise<import("tabfit").Source>} stream
 * @property {() => number} cpuSeconds
 *
 * @typedef {Record<string, number>} Measured
 */

/**
 * The best time of up to `runs` runs; no new one starts after `seconds`.
 * @template Result
 * @param {Host} host
 * @param {Request["repeat"]} repeat
 * @param {() => Promise<Result>} work
 */
async function timed(host, repeat, work) {
  const best = { seconds: Infinity, cpuSeconds: Infinity };
  for (let run = 1, spent = 0; ; run++) {
    const [start, cpuStart] = [performance.now(), host.cpuSeconds()];
    const result = await work();
    const seconds = (performance.now() - start) / 1000;
    best.seconds = Math.min(best.seconds, seconds);
    best.cpuSeconds = Math.min(best.cpuSeconds, host.cpuSeconds() - cpuStart);
    spent += seconds;
    if (run >= repeat.runs || spent > repeat.seconds) return { times: best, result };
  }
}

/**
 * A part of a set. A file is read on each call, within the time; arrays are loaded once, before it.
 * @param {Host} host
 * @param {Data} data
 * @param {"train" | "test"} part
 * @returns {Promise<() => Promise<import("tabfit").Source>>}
 */
export async function open(host, { layout, cols }, part) {
  const read = (/** @type {string} */ name) => host.read(`${part}.${name}`);
  if (layout === "csv") return () => read(layout);
  if (layout === "vw") return () => host.stream(`${part}.vw`);
  const values = new Float32Array(await read("values"));
  const labels = new Float32Array(await read("labels"));
  if (layout === "dense") return async () => ({ dense: values, cols, labels });
  const indptr = new Uint32Array(await read("indptr"));
  const indices = new Uint32Array(await read("indices"));
  return async () => ({ csr: { indptr, indices, values }, cols, labels });
}

/**
 * The package, with its engine started.
 * @param {Host} host
 * @param {Request} request
 */
export async function start(host, { threads }) {
  const tabfit = await host.tabfit();
  tabfit.configure({ threads });
  const runtime = await tabfit.runtimeInfo();
  if (runtime.threads !== threads) throw new Error(`No ${threads} threads: ${runtime.note}`);
  return tabfit;
}

/**
 * @param {Request} request
 * @returns {TrainOptions}
 */
export function trainOptions({ data: { target, loss }, options }) {
  return { ...(target && { target }), loss, seed: 1, ...options };
}

/**
 * @param {Host} host
 * @param {Request} request
 */
async function timedTraining(host, request) {
  const { train } = await start(host, request);
  const rows = await open(host, request.data, "train");
  return timed(host, request.repeat, async () => train(await rows(), trainOptions(request)));
}

/** @satisfies {Record<string, (host: Host, request: Request) => Promise<Measured>>} */
export const JOBS = {
  async train(host, request) {
    const { times, result: model } = await timedTraining(host, request);
    const { memory } = await (await host.tabfit()).runtimeInfo();
    return { ...times, memory, objective: model.objective, iterations: model.history.length };
  },

  async trainAndTest(host, request) {
    const { times, result: model } = await timedTraining(host, request);
    const rows = await open(host, request.data, "test");
    const { rmse, logLoss, auc, accuracy } = await model.evaluate(await rows());
    return { ...times, loss: logLoss ?? rmse ?? NaN, auc: auc ?? NaN, accuracy: accuracy ?? NaN };
  },

  /** The time of an iteration in the second half of a run, when all preparation is over. */
  async iteration(host, request) {
    const { history } = (await timedTraining(host, request)).result;
    const [middle, last] = [history[history.length >> 1], history.at(-1)];
    if (!middle || !last) throw new Error("The run has no history.");
    return { seconds: (last.seconds - middle.seconds) / (last.iteration - middle.iteration) };
  },

  async predict(host, request) {
    const { train } = await start(host, request);
    const rows = await (await open(host, request.data, "train"))();
    const model = await train(rows, trainOptions(request));
    return (await timed(host, request.repeat, () => model.predictProba(rows))).times;
  },

  async read(host, request) {
    const { readData } = await start(host, request);
    const file = await open(host, request.data, "train");
    const { times, result } = await timed(host, request.repeat, async () => {
      const dataset = await readData(await file());
      const missing = dataset.columns.reduce((sum, column) => sum + column.missing, 0);
      dataset.dispose();
      return { rows: dataset.rows, missing };
    });
    return { ...times, ...result };
  },

  async coldStart(host, request) {
    const file = await host.read("train.csv");
    const once = { runs: 1, seconds: 0 };
    const firstModel = async () => (await start(host, request)).train(file, trainOptions(request));
    return (await timed(host, once, firstModel)).times;
  },
};
