// What every consumer in these tests does.

import { configure, runtimeInfo, train } from "tabfit";
import { loadPredictor } from "tabfit/predict";

export async function work(workerUrl) {
  try {
    configure({ threads: 2, workerUrl });
    const csv = `size,kind\n${"1,small\n2,small\n8,large\n9,large\n".repeat(30)}`;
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
