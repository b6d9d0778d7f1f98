// What the package's schema says of the options of training.

import { type Algorithm, type OptionChoice, type OptionSpec, optionSchema } from "tabfit";

export type Family = "auto" | "trees" | "linear";

export function specOf(name: string): OptionSpec | undefined {
  return optionSchema.train.find((spec) => spec.name === name);
}

export function choicesOf(option: string): OptionChoice[] {
  const spec = specOf(option);
  return spec?.type === "choice" ? spec.choices : [];
}

export function takes(chosen: Algorithm, option: string): boolean {
  const algorithms = specOf(option)?.algorithms;
  return !!algorithms && (algorithms.length === 0 || algorithms.includes(chosen));
}

export function familyOf(chosen: Algorithm): Family {
  if (chosen === "auto") return "auto";
  return takes(chosen, "leaves") ? "trees" : "linear";
}

/** The options that give a column a job other than being learned from. */
export const ROLES = optionSchema.train.filter(({ type }) => type === "column");

export function valueIn(options: object | undefined, name: string): unknown {
  return (options as Record<string, unknown> | undefined)?.[name];
}
