// Runs the job that the page's address names, and posts its result.

import { JOBS } from "../jobs.mjs";

/** @type {{ job: keyof typeof JOBS, request: import("../jobs.mjs").Request, inbox: string }} */
const { job, request, inbox } = JSON.parse(decodeURIComponent(location.hash.slice(1)));

/** @type {import("../jobs.mjs").Host} */
const host = {
  tabfit: () => import("tabfit"),
  read: async (file) => (await fetch(`/data/${file}`)).arrayBuffer(),
  cpuSeconds: () => NaN,
};

const result = await JOBS[job](host, request).catch((error) => ({ error: String(error) }));
navigator.sendBeacon(inbox, JSON.stringify(result));
