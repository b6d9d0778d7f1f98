// Runs the job that the page's address names, and posts its result.

import { JOBS } from "../jobs.mjs";

/** @type {{ job: keyof typeof JOBS, request: import("../jobs.mjs").Request, inbox: string }} */
const { job, request, inbox } = JSON.parse(decodeURIComponent(location.hash.slice(1)));

/** @type {Record<string, Blob>} Fetched once, to stand for files on the user's disk. */
const files = {};

/** @param {string} file */
async function blob(file) {
  files[file] ??= await (await fetch(`/data/${file}`)).blob();
  return files[file];
}

/** @type {import("../jobs.mjs").Host} */
const host = {
  read: async (file) => (await blob(file)).arrayBuffer(),
  stream: blob,
  usage: () => ({ cpuSeconds: NaN, resident: NaN, peak: NaN }),
};

if (request.data.layout === "csv") await blob("train.csv");
// A browser that has just started keeps the cores busy with its own work.
await new Promise((resolve) => setTimeout(resolve, 1500));
const result = await JOBS[job](host, request).catch((error) => ({ error: String(error) }));
navigator.sendBeacon(inbox, JSON.stringify(result));
