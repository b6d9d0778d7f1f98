// tabfit's side of every measurement. The same code runs in Node and in browsers.

/**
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
 * @property {boolean} test Whether to score the test rows afterwards.
 * @property {import("tabfit").TrainOptions} [options]
 * @property {string} [streamed] A file to stream from disk, within the time.
 * @property {number} [copies] How many times over to take the test rows.
 *
 * @typedef {object} Host What differs between Node and a browser.
 * @property {(file: string) => Promise<ArrayBuffer>} read
 * @property {(file: string) => Promise<import("tabfit").Source>} stream
 * @property {() => { cpuSeconds: number, resident: number, peak: number }} usage
 *
 * @typedef {Record<string, number | string | undefined>} Measured
 */

/**
 * Times one call. `added` is how far it raised the peak of resident memory, and `memory` is the
 * size of the wasm's.
 * @template Result
 * @param {Host} host
 * @param {() => Promise<Result>} work
 */
async function timed(host, work) {
  const [before, began] = [host.usage(), performance.now()];
  const result = await work();
  const seconds = (performance.now() - began) / 1000;
  const { cpuSeconds, peak } = host.usage();
  const { memory } = await (await import("tabfit")).runtimeInfo();
  const used = { cpuSeconds: cpuSeconds - before.cpuSeconds, added: peak - before.resident };
  return { cost: { seconds, ...used, peak, memory }, result };
}

/**
 * The package, with its engine started.
 * @param {Request} request
 */
async function start({ threads }) {
  const tabfit = await import("tabfit");
  tabfit.configure({ threads });
  const runtime = await tabfit.runtimeInfo();
  if (runtime.threads !== threads) throw new Error(`No ${threads} threads: ${runtime.note}`);
  return tabfit;
}

/**
 * A part of a set as arrays, or as the bytes of its file.
 * @param {Host} host
 * @param {Data} data
 * @param {"train" | "test"} part
 * @returns {Promise<import("tabfit").Source>}
 */
async function load(host, { layout, cols }, part) {
  const read = (/** @type {string} */ name) => host.read(`${part}.${name}`);
  if (layout === "csv" || layout === "vw") return read(layout);
  const values = new Float32Array(await read("values"));
  const labels = new Float32Array(await read("labels"));
  if (layout === "dense") return { dense: values, cols, labels };
  const indptr = new Uint32Array(await read("indptr"));
  const indices = new Uint32Array(await read("indices"));
  return { csr: { indptr, indices, values }, cols, labels };
}

/**
 * The training rows as a peer has them before its clock starts: arrays, or a table that is read.
 * @param {Host} host
 * @param {Request} request
 */
async function inMemory(host, request) {
  const { readData } = await start(request);
  const source = await load(host, request.data, "train");
  return request.data.layout === "csv" ? readData(source) : source;
}

/**
 * @param {Request} request
 * @param {import("tabfit").Source | import("tabfit").Dataset} rows
 */
async function fit({ data: { target, loss }, options }, rows) {
  const { train } = await import("tabfit");
  return train(rows, { ...(target && { target }), loss, seed: 1, ...options });
}

/**
 * @param {Host} host
 * @param {Request} request
 * @param {() => Promise<import("tabfit").Model>} work
 */
async function timedTraining(host, request, work) {
  const { cost, result: model } = await timed(host, work);
  const { objective, history } = model;
  const scores = request.test ? await model.evaluate(await load(host, request.data, "test")) : {};
  const { logLoss, rmse } = /** @type {Partial<import("tabfit").Metrics>} */ (scores);
  return { ...cost, objective, iterations: history.length, loss: logLoss ?? rmse };
}

/** @satisfies {Record<string, (host: Host, request: Request) => Promise<Measured>>} */
export const JOBS = {
  async train(host, request) {
    await start(request);
    const { streamed } = request;
    const rows = streamed ? await host.stream(streamed) : await inMemory(host, request);
    return timedTraining(host, request, () => fit(request, rows));
  },

  /** From before the package is imported. */
  async coldStart(host, request) {
    return timedTraining(host, request, async () => {
      await start(request);
      return fit(request, await host.read("train.csv"));
    });
  },

  async read(host, request) {
    const { readData } = await start(request);
    const { streamed = "train.csv" } = request;
    const { cost, result } = await timed(host, async () => readData(await host.stream(streamed)));
    const blanks = result.columns.reduce((sum, column) => sum + column.missing, 0);
    return { ...cost, contents: `${result.rows} rows, ${blanks} blanks` };
  },

  async predict(host, request) {
    const rows = await inMemory(host, request);
    const model = await fit(request, rows);
    return (await timed(host, () => model.predictRaw(rows))).cost;
  },

  async predictCopies(host, request) {
    const model = await fit(request, await inMemory(host, request));
    const text = new TextDecoder().decode(await host.read("test.csv"));
    const rows = text + text.slice(text.indexOf("\n") + 1).repeat((request.copies ?? 1) - 1);
    return (await timed(host, () => model.predict(rows))).cost;
  },

  async explain(host, request) {
    const { readData } = await start(request);
    const model = await fit(request, await inMemory(host, request));
    const source = await load(host, request.data, "test");
    const rows = request.data.layout === "csv" ? await readData(source) : source;
    return (await timed(host, () => model.explain(rows))).cost;
  },

  /** The small predictor scores each test row of a dense set by itself, as an object. */
  async latency(host, request) {
    const model = await fit(request, await inMemory(host, request));
    const { loadPredictor } = await import("tabfit/predict");
    const predictor = await loadPredictor(await model.save());
    const [values, { cols }] = [new Float32Array(await host.read("test.values")), request.data];
    const rows = Array.from({ length: values.length / cols }, (_, row) => {
      const cells = [...values.subarray(row * cols, (row + 1) * cols)];
      return Object.fromEntries(cells.map((value, column) => [`c${column}`, value]));
    });
    const { cost } = await timed(host, async () => rows.map((row) => predictor.predictRaw([row])));
    return { seconds: cost.seconds / rows.length };
  },
};
