// node examples/node/train.js FILE TARGET
//
// Trains on a CSV file, prints the scores on rows that were held out, and saves model.tabfit.

import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { TabfitError, train } from "tabfit";

const [path, target] = process.argv.slice(2);
if (!path || !target) {
  console.error("usage: node train.js FILE TARGET");
  process.exit(2);
}

try {
  const model = await train(createReadStream(path), { target, validation: 0.2 });
  for (const { message } of model.warnings) console.warn(message);
  for (const name of /** @type {const} */ (["accuracy", "auc", "rmse", "r2"])) {
    const score = model.heldOut?.[name];
    if (score !== undefined) console.log(name.padEnd(9), score.toFixed(3));
  }
  console.table(await model.importance({ limit: 5 }));
  await writeFile("model.tabfit", await model.save());
} catch (error) {
  if (!(error instanceof TabfitError)) throw error;
  console.error(error.message);
  process.exit(1);
}
