// Turns the options, codes and results that Rust defines into TypeScript.

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { generated } from "./paths.mjs";

/** @typedef {import("../js/option-spec.js").OptionSpec} OptionSpec */

/** The exported name of each option's set of choices. */
const CHOICE_TYPES = new Map([
  ["algorithm", "Algorithm"],
  ["loss", "LossName"],
  ["selector", "Selector"],
  ["exportable", "ExportFormat"],
  ["format", "Format"],
  ["types", "ColumnType"],
]);

/** @param {string[]} values */
const union = (values) => values.map((value) => JSON.stringify(value)).join(" | ");

/** @param {OptionSpec} spec */
function typeOf(spec) {
  switch (spec.type) {
    case "integer":
      return "number";
    case "countOrFalse":
      return "number | false";
    case "penalty":
      return 'number | "cv"';
    case "choice":
      return CHOICE_TYPES.get(spec.name) ?? union(spec.choices.map(({ value }) => value));
    case "choiceByColumn":
      return `Record<string, ${CHOICE_TYPES.get(spec.name)}>`;
    case "signByColumn":
      return "Record<string, 1 | 0 | -1>";
    case "strings":
      return "readonly string[]";
    case "column":
      return "string | number";
    case "columnOrFalse":
      return "string | number | false";
    case "columns":
      return "readonly (string | number)[]";
    case "label":
      return "Label";
    case "threshold":
      return 'number | "f1" | { falsePositive: number; falseNegative: number }';
    default:
      return spec.type;
  }
}

/** @param {OptionSpec} spec */
function field(spec) {
  const choices = "choices" in spec ? spec.choices : [];
  const lines = [
    spec.description,
    ...choices.map(({ value, description }) => `- \`${value}\`: ${description}`),
    ...(spec.algorithms.length > 0 ? ["", `For ${spec.algorithms.join(", ")}.`] : []),
    ...("default" in spec ? [`@default ${JSON.stringify(spec.default)}`] : []),
  ];
  const comment = lines.map((line) => `   * ${line}\n`).join("");
  return `  /**\n${comment}   */\n  ${spec.name}?: ${typeOf(spec)} | undefined;\n`;
}

/**
 * Asks a finished build for its schema.
 * @param {string} build
 * @returns {Promise<{ options: { train: OptionSpec[], read: OptionSpec[] }, types: string[] }>}
 */
async function askForSchema(build) {
  const bindings = await import(pathToFileURL(join(generated, build, "bindings.js")).href);
  bindings.initSync({ module: await readFile(join(generated, build, "bindings_bg.wasm")) });
  // Rust holds each default as JSON text.
  return JSON.parse(bindings.schema(), (key, value) =>
    key === "default" ? JSON.parse(value) : value,
  );
}

/**
 * Writes js/generated/options.ts.
 * @param {string} build
 */
export async function writeOptions(build) {
  const { options: schema, types } = await askForSchema(build);
  const choiceTypes = [...schema.train, ...schema.read].flatMap((spec) =>
    "choices" in spec && CHOICE_TYPES.has(spec.name)
      ? `export type ${CHOICE_TYPES.get(spec.name)} = ${union(spec.choices.map(({ value }) => value))};`
      : [],
  );
  const source = `// Generated from the Rust source by scripts/schema.mjs.
import type { OptionSpec } from "../option-spec.js";

${types.join("\n\n")}

${choiceTypes.join("\n")}

/** The options of training that are plain data. */
export interface TrainSettings {
${schema.train.map(field).join("")}}

/** The options of reading that are plain data. */
export interface ReadSettings {
${schema.read.map(field).join("")}}

/** Every option that is plain data, with its meaning, range and default: enough to draw a form. */
export const optionSchema: { train: OptionSpec[]; read: OptionSpec[] } = ${JSON.stringify(schema, null, 2)};
`;
  await writeFile(join(generated, "options.ts"), source);
}
