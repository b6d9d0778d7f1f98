export { readData } from "./api/dataset.js";
export { loadModel } from "./api/model.js";
export { configure, runtimeInfo } from "./api/runtime.js";
export { crossValidate, train } from "./api/train.js";
export { TabfitError } from "./errors.js";
export type {
  Algorithm,
  ColumnType,
  ExportFormat,
  Format,
  LossName,
  ReadSettings,
  Selector,
  TrainSettings,
  WarningCode,
} from "./generated/options.js";
export { optionSchema } from "./generated/options.js";
export type * from "./option-spec.js";
export type * from "./types.js";
