// What every consumer in these tests does.

import { configure, loadModel, readData, runtimeInfo, train } from "tabfit";
import { loadPredictor } from "tabfit/predict";

const csv = `size,kind\n${"1,small\n2,small\n8,large\n9,large\n".repeat(30)}`;

export async function work(workerUrl) {
  try {
    configure({ threads: 2, workerUrl });
    const model = await train(csv, { target: "kind", algorithm: "gbdt", seed: 1 });
    const saved = await model.save();
    const rows = [{ size: 0 }, { size: 10 }];
    return {
      threads: (await runtimeInfo()).threads,
      labels: await model.predict(rows),
      probabilities: [...(await loadPredictor(saved)).predictProba(rows)],
    };
  } catch ({ code, message }) {
    return { code, message };
  }
}

/** The number of rows of each file, by its format. */
export async function readAll(urls, workerUrl) {
  configure({ threads: 2, workerUrl });
  const read = (url) =>
    fetch(url)
      .then(readData)
      .then(
        ({ format, rows }) => [format, rows],
        ({ code, message }) => [code, message],
      );
  return Object.fromEntries(await Promise.all(urls.map(read)));
}

/** A model's raw scores, and those of its LightGBM file when that is opened again. */
export async function convert() {
  const model = await train(csv, { target: "kind", algorithm: "gbdt", iterations: 3 });
  const again = await loadModel(await model.export("lightgbm"));
  return Promise.all([model, again].map(async (one) => (await one.predictRaw([{ size: 9 }]))[0]));
}
