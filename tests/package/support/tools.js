// What scenarios use, in Node and in browsers. Failures are caused from outside, through the
// platform, so the package needs no hooks for tests.

export * from "../../support/data.js";
export { matrixRuns, runs } from "./runs.js";

const inNode = typeof process === "object";
const { Worker } = inNode ? await import("node:worker_threads") : globalThis;

/** The package's workers, in the order in which they started. The first one serves the calls. */
export const workers = [];

let tamper = () => {};

/** Lets `change` edit every message that goes to a worker from now on. */
export function tamperWithMessages(change) {
  tamper = change;
}

const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (message, transfer) {
  if (!workers.includes(this)) workers.push(this);
  tamper(message, this);
  postMessage.call(this, message, transfer);
};

export function scriptUrl(source) {
  if (inNode) return `data:text/javascript,${encodeURIComponent(source)}`;
  return URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
}

/** A `workerUrl` for the package's own worker, which first calls `prelude`. */
export async function workerAfter(prelude) {
  const url = new URL("../../../dist/worker.js", import.meta.url);
  const source = inNode
    ? await (await import("node:fs/promises")).readFile(url, "utf8")
    : await (await fetch(url)).text();
  return scriptUrl(`(${prelude})();\n${source}`);
}

/** A `workerUrl` whose trainer has the exports that `change` makes of the real ones. */
export function workerWithExports(change) {
  return workerAfter(`() => {
    const { Instance } = WebAssembly;
    WebAssembly.Instance = function (module, imports) {
      const { exports } = new Instance(module, imports);
      if (!exports.readsetup_new) return { exports };
      const memory = Object.values(imports).find((some) => some.memory)?.memory ?? exports.memory;
      return { exports: { ...exports, ...(${change})(exports, memory) } };
    };
  }`);
}

/** How a promise settled, as plain data. */
export function outcome(promise) {
  return promise.then(
    () => ({ code: "resolved" }),
    ({ name, code, message }) => ({ name, code, message }),
  );
}

/** Training that does not end by itself. Resolves, once it is under way, with `{ run }`. */
export function startEndlessRun(train, data, options) {
  return new Promise((resolve, reject) => {
    const onProgress = () => resolve({ run });
    const run = train(data, { algorithm: "gbdt", iterations: 1_000_000, onProgress, ...options });
    run.catch(reject);
  });
}

export async function sha256(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
