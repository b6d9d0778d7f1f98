import { type Model, readData, TabfitError, train } from "tabfit";
import { loadPredictor } from "tabfit/predict";

const data = await readData(new Blob(), { decimal: ",", types: { zip: "category" } });
const model: Model = await train(data, {
  target: "y",
  algorithm: "goss",
  earlyStopping: false,
  onProgress: ({ iteration, objective }) => iteration + objective,
});
await train([{ y: 1 }], { ...model.options, init: model, validation: data });
export const file = new Blob([await model.save()]);
export const chances: Float64Array = (await loadPredictor(file)).predictProba([{ x: 1 }]);
export const isRagged = (e: unknown) => e instanceof TabfitError && e.code === "raggedRow";

// @ts-expect-error: there is no such algorithm
await train(data, { algorithm: "forest" });
// @ts-expect-error: there is no such option
await train(data, { num_leaves: 3 });
// @ts-expect-error: there is no such code
export const isOdd = (error: TabfitError) => error.code === "odd";
