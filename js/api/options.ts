// Checks the options that stay in JavaScript. Rust checks all the others.

import { TabfitError } from "../errors.js";
import { classOf } from "../values.js";
import type { OptionsJson } from "../worker/operations.js";

export function invalidOption(option: string, wanted: string, given: unknown): TabfitError {
  const shown = typeof given === "number" ? given : `of type ${classOf(given)}`;
  const message = `\`${option}\` must be ${wanted}, but is ${shown}.`;
  return new TabfitError({ code: "invalidOption", message, option });
}

type Rule = [wanted: string, holds: (value: unknown) => boolean];

const wholeFrom = (least: number): Rule => [
  `a whole number from ${least}`,
  (value) => Number.isInteger(value) && (value as number) >= least,
];
const CALLBACK: Rule = ["a function", (value) => typeof value === "function"];
const SIGNAL: Rule = ["an AbortSignal", (value) => classOf(value) === "AbortSignal"];
const CLASS: Rule = ["a class", (value) => ["string", "number", "boolean"].includes(typeof value)];
const LEVELS: Rule = [
  "an object that gives columns a level",
  (value) => classOf(value) === "Object" && Object.values(value as object).every(CLASS[1]),
];
const RULES = new Map<string, Rule>([
  ["onProgress", CALLBACK],
  ["onWarning", CALLBACK],
  ["reference", LEVELS],
  ["signal", SIGNAL],
  ["stop", SIGNAL],
  ["folds", wholeFrom(2)],
  ["limit", wholeFrom(0)],
  ["rows", wholeFrom(0)],
  ["level", ["a number above 0 and below 1", (value) => typeof value === "number"]],
  [
    "interval",
    [
      "a level above 0 and below 1, such as 0.8",
      (value) => typeof value === "number" && value > 0 && value < 1,
    ],
  ],
  ["top", wholeFrom(1)],
  ["reasons", wholeFrom(0)],
  ["points", wholeFrom(2)],
  ["sample", wholeFrom(1)],
  ["positive", CLASS],
  ["class", CLASS],
]);

/** Splits options into those named `own`, which are checked here, and the rest. Drops empty ones. */
function split<T extends object>(options: T | undefined, own: readonly string[]) {
  if (classOf(options ?? {}) !== "Object") throw invalidOption("options", "an object", options);
  const given = Object.entries(options ?? {}).filter(([, value]) => value != null);
  const ours = given.filter(([name]) => own.includes(name));
  for (const [name, value] of ours) {
    const rule = RULES.get(name);
    if (rule && !rule[1](value)) throw invalidOption(name, rule[0], value);
  }
  return {
    ours: Object.fromEntries(ours) as Partial<T>,
    rest: given.filter(([name]) => !own.includes(name)),
  };
}

/** The options of a call that takes only these. */
export function checked<T extends object>(
  options: T | undefined,
  names: readonly (keyof T & string)[],
): Partial<T> {
  const { ours, rest } = split(options, names);
  if (!rest[0]) return ours;
  const known = names.map((name) => `\`${name}\``).join(", ");
  const message = `There is no option \`${rest[0][0]}\`. This call takes ${known}.`;
  throw new TabfitError({ code: "unknownOption", message });
}

/** The options named `own`, and all others as `settings` for Rust. */
export function withSettings<T extends object>(
  options: T | undefined,
  own: readonly (keyof T & string)[],
): Partial<T> & { settings: OptionsJson } {
  const { ours, rest } = split(options, own);
  // JSON would drop a function or empty a Map. By its class's name, Rust refuses it instead.
  const plain = (value: unknown, depth: number): unknown => {
    const kind = classOf(value);
    if (["String", "Number", "Boolean", "Null", "Undefined"].includes(kind)) return value;
    if (depth === 0 && Array.isArray(value)) return value.map((item) => plain(item, 1));
    if (depth > 0 || kind !== "Object") return [[kind]];
    return Object.fromEntries(
      Object.entries(value as object).map(([key, item]) => [key, plain(item, 1)]),
    );
  };
  const json = JSON.stringify(
    Object.fromEntries(rest.map(([name, value]) => [name, plain(value, 0)])),
  );
  return { ...ours, settings: { json, otherNames: [...own] } };
}
