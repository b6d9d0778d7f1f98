// Runs one job in a process of its own and prints its result: `node-job.mjs NAME REQUEST`.

import { createReadStream, openAsBlob } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { JOBS } from "./jobs.mjs";

const [name = "", json = ""] = process.argv.slice(2);
/** @type {import("./jobs.mjs").Request} */
const request = JSON.parse(json);
const path = (/** @type {string} */ file) => join(request.data.folder, file);

/** @type {import("./jobs.mjs").Host} */
const host = {
  async read(file) {
    const { buffer, byteOffset, byteLength } = await readFile(path(file));
    const whole = byteLength === buffer.byteLength;
    return whole ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
  },
  // Parquet is read from its end, which a Blob allows.
  stream: async (file) =>
    file.endsWith(".parquet")
      ? openAsBlob(path(file))
      : createReadStream(path(file), { highWaterMark: 1 << 20 }),
  usage() {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
    const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6;
    return { cpuSeconds, resident: process.memoryUsage.rss(), peak: maxRSS * 1024 };
  },
};

console.log(JSON.stringify(await JOBS[/** @type {keyof typeof JOBS} */ (name)](host, request)));
