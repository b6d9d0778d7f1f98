// What differs between Node and browsers: how a thread starts, and how its death is noticed.

import { type Failure, reasonOf } from "../errors.js";
import { importUnbundled } from "./lazy.js";

/** What a worker runs. */
export type Script = { url: string } | { source: string };

export interface Listeners {
  message(message: never): void;
  failure(failure: Failure): void;
}

export interface HostWorker {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  /** Whether it keeps a Node process from exiting. */
  keepAlive(alive: boolean): void;
  terminate(): void;
}

export interface Host {
  cores: number;
  /** Why threads cannot share memory here, if they cannot. */
  noSharing?: string | undefined;
  /** Where a worker's death raises no event, the release of a lock that it held shows it. */
  locks?: LockManager | undefined;
  spawn(listeners: Listeners): HostWorker;
}

export function workerFailure(what: string): Failure {
  const message = `tabfit's worker ${what}. Models are unharmed, and the next call starts a new one.`;
  return { code: "workerFailed", message };
}

export async function findHost(script: Script): Promise<Host> {
  const node = globalThis.process as { versions?: { node?: string }; type?: string } | undefined;
  // Electron's pages have `process` too.
  return node?.versions?.node && node.type !== "renderer" ? nodeHost(script) : webHost(script);
}

async function nodeHost(script: Script): Promise<Host> {
  const { Worker }: typeof import("node:worker_threads") =
    await importUnbundled("node:worker_threads");
  const os: typeof import("node:os") = await importUnbundled("node:os");
  const body = "url" in script ? `import(${JSON.stringify(script.url)})` : script.source;
  const source = `globalThis.parentPort = require("node:worker_threads").parentPort;\n${body}`;
  return {
    cores: os.availableParallelism(),
    spawn({ message, failure }) {
      // The app's own flags, such as --input-type or a loader, must not apply to this script.
      const worker = new Worker(source, { eval: true, execArgv: [] })
        .on("message", (data) => message(data as never))
        .on("error", (error) => failure(workerFailure(`failed (${reasonOf(error)})`)))
        .on("exit", () => failure(workerFailure("ended unexpectedly")));
      worker.unref();
      return {
        post: (message, transfer) => worker.postMessage(message, transfer),
        keepAlive: (alive) => (alive ? worker.ref() : worker.unref()),
        terminate: () => void worker.terminate(),
      };
    },
  };
}

/** By the source. */
const blobUrls = new Map<string, string>();

function urlOf(script: Script): string {
  if ("url" in script) return script.url;
  const { source } = script;
  const url =
    blobUrls.get(source) ?? URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  blobUrls.set(source, url);
  return url;
}

function whyNoSharing(): string | undefined {
  if (!globalThis.crossOriginIsolated) {
    return "The page is not cross-origin isolated, so threads cannot share memory. Serve it with the headers Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.";
  }
  if (typeof SharedArrayBuffer === "function") return undefined;
  return "This browser has no SharedArrayBuffer, so threads cannot share memory.";
}

function webHost(script: Script): Host {
  return {
    cores: navigator.hardwareConcurrency || 1,
    noSharing: whyNoSharing(),
    locks: navigator.locks,
    spawn: (listeners) => spawnWebWorker(urlOf(script), listeners),
  };
}

/** The report of a violated policy can come just after the worker's error, which has no detail. */
const VIOLATION_DELAY = 100;

function policyFailure(url: string): Failure {
  const message = `The content security policy forbids tabfit's worker. Allow ${url.startsWith("blob:") ? "blob:" : url} in its worker-src directive, or serve a copy of tabfit/worker.js from an allowed address and pass that to configure({ workerUrl }).`;
  return { code: "contentSecurityPolicy", message, option: "workerUrl" };
}

function spawnWebWorker(url: string, { message, failure }: Listeners): HostWorker {
  const starting = new AbortController();
  globalThis.addEventListener(
    "securitypolicyviolation",
    ({ disposition, effectiveDirective, blockedURI }) => {
      const ours = blockedURI !== "" && url.startsWith(blockedURI);
      if (ours && disposition === "enforce" && effectiveDirective === "worker-src") {
        failure(policyFailure(url));
      }
    },
    { signal: starting.signal },
  );
  let worker: Worker;
  try {
    worker = new Worker(url, { name: "tabfit" });
  } catch (thrown) {
    starting.abort();
    // WebKit refuses at once. Every engine does so for a script of another origin.
    const isOwn = new URL(url, location.href).origin === location.origin;
    throw isOwn && (thrown as Error).name === "SecurityError" ? policyFailure(url) : thrown;
  }
  worker.onmessage = ({ data }) => {
    starting.abort();
    message(data as never);
  };
  worker.onmessageerror = () => failure(workerFailure("sent a message that could not be read"));
  worker.onerror = (event) => {
    event.preventDefault();
    const what = event.message
      ? `failed (${event.message})`
      : `could not be loaded from ${url}, which must be a script of the page's origin with the page's isolation headers`;
    setTimeout(() => failure(workerFailure(what)), event.message ? 0 : VIOLATION_DELAY);
  };
  return {
    post: (message, transfer = []) => worker.postMessage(message, transfer),
    keepAlive() {},
    terminate() {
      starting.abort();
      worker.terminate();
    },
  };
}
