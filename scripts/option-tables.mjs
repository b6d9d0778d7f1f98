// Rewrites the tables of options in docs/api.md, from the built package.

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { root } from "./paths.mjs";

/** @typedef {import("../js/option-spec.js").OptionSpec} OptionSpec */

/** @param {unknown} value */
const code = (value) => `\`${value}\``;

/** @param {OptionSpec} spec */
function valuesOf(spec) {
  if (spec.type === "integer") {
    return spec.max < 2 ** 31 ? `${spec.min} to ${spec.max}` : `whole, from ${spec.min}`;
  }
  if (spec.type === "number") {
    const lower = `${spec.exclusiveMin ? "above" : "from"} ${spec.min}`;
    const upper = `${spec.exclusiveMax ? "below" : "up to"} ${spec.max}`;
    return spec.max === Number.MAX_VALUE ? lower : `${lower}, ${upper}`;
  }
  if ("choices" in spec) {
    const choices = spec.choices.map(({ value }) => code(value)).join(" ");
    return spec.type === "choice" ? choices : `for each name: ${choices}`;
  }
  return {
    boolean: "boolean",
    countOrFalse: "count, or `false`",
    penalty: "from 0, or `cv`",
    string: "string",
    strings: "strings",
    column: "name, or position from 0",
    columnOrFalse: "name, position, or `false`",
    columns: "names or positions",
    label: "a class",
    signByColumn: "`{ column: 1 or -1 }`",
    threshold: "0 to 1, `f1`, or `{ falsePositive, falseNegative }`",
  }[spec.type];
}

/** @param {OptionSpec} spec */
function row(spec) {
  const meaning = [spec.description];
  if ("default" in spec) meaning.push(`Default: ${code(spec.default)}.`);
  if (spec.algorithms.length > 0) meaning.push(`For ${spec.algorithms.join(", ")}.`);
  return `| ${code(spec.name)} | ${valuesOf(spec)} | ${meaning.join(" ")} |\n`;
}

/**
 * Fills in the table under each `<!-- train options -->` or `<!-- read options -->`.
 * @param {string} page
 */
export async function withOptionTables(page) {
  const { optionSchema } = await import("tabfit");
  return page.replace(
    /^(<!-- (train|read) options\b.*\n)(\|.*\n)*/gm,
    (_, marker, /** @type {"train" | "read"} */ kind) =>
      `${marker}| Option | Values | Meaning |\n| --- | --- | --- |\n${optionSchema[kind].map(row).join("")}`,
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const path = join(root, "docs", "api.md");
  await writeFile(path, await withOptionTables(await readFile(path, "utf8")));
}
