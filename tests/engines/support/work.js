// What every engine does, for comparison with Node. This also runs in browsers.

import { runs } from "../../package/support/runs.js";
import { customers, matrix, toCsv } from "../../support/data.js";

async function sha256(bytes) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).join();
}

function gzip(text) {
  return new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

/** Gives `{ threads, note, scores }`. `base` is the URL of the checkout, and `files` has bytes. */
export async function work(base, files) {
  const tabfit = await import(`${base}dist/index.js`);
  const { loadPredictor } = await import(`${base}dist/predict.js`);
  tabfit.configure({ threads: 2 });
  const scores = {};
  // The first call is large enough that the memory grows while threads use it.
  const large = {
    text: matrix(60_000, 20),
    options: { algorithm: "gbdt", iterations: 5, seed: 1 },
  };
  const byAlgorithm = new Map(runs().map((run) => [run.options.algorithm, run]));
  for (const { text, options } of [large, ...byAlgorithm.values()]) {
    scores[JSON.stringify(options)] = await sha256(
      await (await tabfit.train(text, options)).save(),
    );
  }

  const csv = toCsv(customers(300));
  const joined = new Blob([await gzip(csv.slice(0, 1000)), await gzip(csv.slice(1000))]);
  const model = await tabfit.train(joined, { target: "churned", algorithm: "gbdt", seed: 1 });
  scores.joinedGzip = [...(await model.predictProba(customers(5)))];
  scores.predictor = [...(await loadPredictor(await model.save())).predictProba(customers(5))];

  for (const [name, bytes] of Object.entries(files)) {
    scores[name] = [...(await model.predictProba(new Blob([Uint8Array.from(bytes)])))];
  }

  const { threads, note = "" } = await tabfit.runtimeInfo();
  return { threads, note, scores };
}
