// Runs one job in a process of its own and prints its result: `node-job.mjs NAME REQUEST`.

import { createReadStream, openAsBlob } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { JOBS, open, start, trainOptions } from "./jobs.mjs";

const [name = "", json = ""] = process.argv.slice(2);
/** @type {import("./jobs.mjs").Request} */
const request = JSON.parse(json);
const { data } = request;

/** @type {import("./jobs.mjs").Host} */
const host = {
  tabfit: () => import("tabfit"),
  async read(file) {
    const { buffer, byteOffset, byteLength } = await readFile(join(data.folder, file));
    const whole = byteLength === buffer.byteLength;
    return whole ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
  },
  stream: async (file) => createReadStream(join(data.folder, file), { highWaterMark: 1 << 20 }),
  cpuSeconds: () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6,
};

/** One training run, with the process's peak memory and how far the run raised it. */
async function memory() {
  const { train } = await start(host, request);
  const source =
    data.layout === "csv"
      ? await host.stream("train.csv")
      : await (await open(host, data, "train"))();
  const [before, began] = [process.memoryUsage.rss(), performance.now()];
  await train(source, trainOptions(request));
  const peak = process.resourceUsage().maxRSS * 1024;
  return { seconds: (performance.now() - began) / 1000, peak, added: peak - before };
}

/**
 * Reading one file of the set from disk, with the same figures of memory, and the wasm's.
 * @param {string} file
 */
const readingOf = (file) => async () => {
  const { readData, runtimeInfo } = await start(host, request);
  const source = await openAsBlob(join(data.folder, file));
  const [before, began] = [process.memoryUsage.rss(), performance.now()];
  const { rows } = await readData(source);
  const seconds = (performance.now() - began) / 1000;
  const added = process.resourceUsage().maxRSS * 1024 - before;
  return { seconds, rows, added, memory: (await runtimeInfo()).memory };
};

/** The mean time in which the small predictor scores one row object, over varied rows. */
async function latency() {
  const { train } = await start(host, request);
  const model = await train(await (await open(host, data, "train"))(), trainOptions(request));
  const { loadPredictor } = await import("tabfit/predict");
  const predictor = await loadPredictor(await model.save());
  const values = new Float32Array(await host.read("test.values"));
  const rows = Array.from({ length: Math.min(20_000, values.length / data.cols) }, (_, row) => {
    const cells = [...values.subarray(row * data.cols, (row + 1) * data.cols)];
    return Object.fromEntries(cells.map((value, column) => [`c${column}`, value]));
  });
  const passes = Array.from({ length: request.repeat.runs }, () => {
    const began = performance.now();
    for (const row of rows) predictor.predictProba([row]);
    return (performance.now() - began) / 1000 / rows.length;
  });
  return { seconds: Math.min(...passes) };
}

/**
 * Predicting for the test rows of a CSV set, so many times over, and the wasm's memory after it.
 * @param {number} copies
 */
const predictingOf = (copies) => async () => {
  const { train, runtimeInfo } = await start(host, request);
  const model = await train(await host.read("train.csv"), trainOptions(request));
  const text = await readFile(join(data.folder, "test.csv"), "utf8");
  const rows = text + text.slice(text.indexOf("\n") + 1).repeat(copies - 1);
  const began = host.cpuSeconds();
  await model.predict(rows);
  return { cpuSeconds: host.cpuSeconds() - began, memory: (await runtimeInfo()).memory };
};

/** @typedef {keyof typeof jobs} JobName */
const jobs = {
  ...JOBS,
  memory,
  latency,
  predict30Copies: predictingOf(30),
  predict300Copies: predictingOf(300),
  readCsv: readingOf("train.csv"),
  readParquet: readingOf("train.parquet"),
};
console.log(JSON.stringify(await jobs[/** @type {JobName} */ (name)](host, request)));
