// The package's messages, which are written for programs, in the terms of the page.
//
// A message gives its cause and then its remedies. It puts users' text in double quotes, and the
// package's own terms in backticks: options, their values, and functions.

import { type OptionSpec, optionSchema } from "tabfit";
import { OPTION_PHRASES, optionLabel, PLACES, valueName } from "./words";

export interface Part {
  text: string;
  /** The name of a control or of a value in it, or a term of another tool. Absent for prose. */
  kind?: "control" | "code";
}

/** An option that a message names, with a value if it names one. */
export interface Mention {
  option: string;
  value?: unknown;
}

const SPECS = new Map([...optionSchema.read, ...optionSchema.train].map((s) => [s.name, s]));

const TOKENS = [
  /"(?:[^"\\]|\\.)*"/,
  /model in `init`|`init` model/,
  /(?:the (?:read )?option )?`[^`]+`/,
  /tabfit\/predict/,
  /\b(?:true|false)\b|(?<=\bto )\d+(?:\.\d+)?\b/,
  // The fields of an object.
  /: \{ \w+(?:, \w+)* \}/,
  // The gap between two sentences.
  /(?<=[.?]) (?=[A-Z`])/,
];
const TOKEN = new RegExp(`(${TOKENS.map(({ source }) => source).join("|")})`);

interface Token extends Part {
  mention?: Mention;
  /** Only a program could act on it. */
  isForPrograms?: boolean;
}

/** A remedy that only a program could follow is left out. */
export function inPageWords(message: string): Part[] {
  return sentencesOf(message).flatMap((sentence, at) =>
    at === 0 ? sentence : [{ text: " " }, ...sentence],
  );
}

export function mentionsIn(message: string): Mention[] {
  return sentencesOf(message).flatMap((tokens) => tokens.flatMap(({ mention }) => mention ?? []));
}

function sentencesOf(message: string): Token[][] {
  const sentences: Token[][] = [[]];
  for (const [at, text] of message.split(TOKEN).entries()) {
    const sentence = sentences.at(-1) as Token[];
    if (at % 2 === 0) sentence.push({ text });
    else if (text === " ") sentences.push([]);
    else sentence.push(tokenOf(text, sentence));
  }
  return sentences.filter((tokens, at) => at === 0 || !tokens.some((token) => token.isForPrograms));
}

function tokenOf(text: string, before: Token[]): Token {
  if (text === "tabfit/predict") return { text, isForPrograms: true };
  if (text.startsWith(": {")) return { text: "" };
  if (/^(model in `init`|`init` model)$/.test(text)) return { text: "earlier model" };
  if (text.endsWith("`")) {
    const token = termOf(text.slice(text.indexOf("`") + 1, -1));
    const opensSentence = !token.kind && before.every((earlier) => earlier.text === "");
    if (!opensSentence) return token;
    return { ...token, text: token.text.replace(/^./, (letter) => letter.toUpperCase()) };
  }
  // Anything else is a value only where an option is set to it.
  const at = before.findLastIndex(({ mention }) => mention && mention.value === undefined);
  const spec = SPECS.get(before[at]?.mention?.option ?? "");
  const isSet = /^ to\b/.test(before[at + 1]?.text ?? "");
  return (isSet && spec && settingOf(spec, text)) || { text };
}

function termOf(term: string): Token {
  const [name = "", given] = term.split(": ");
  const spec = SPECS.get(name);
  const value = spec && given !== undefined && settingOf(spec, given);
  if (value) return { ...value, text: `${optionLabel(name)}: ${value.text}` };
  const phrase = OPTION_PHRASES.get(term);
  if (phrase) return { text: phrase };
  if (spec) return { text: optionLabel(name), kind: "control", mention: { option: name } };
  const place = PLACES.get(term);
  if (place) return { text: place, kind: "control" };
  for (const owner of SPECS.values()) {
    const choice = owner.type === "choice" && settingOf(owner, `"${term}"`);
    if (choice) return choice;
  }
  // Literals and other tools' terms, such as save_model, mean the same to anyone.
  return { text: term, kind: "code", isForPrograms: /^[a-z]+($|[ (]|: )/i.test(term) };
}

/** The value that this JSON stands for, if the option has it. */
function settingOf(spec: OptionSpec, json: string): Token | undefined {
  if (!/^(true|false|\d+(\.\d+)?|"[^"\\]*")$/.test(json)) return undefined;
  const value = json.startsWith('"')
    ? json.slice(1, -1)
    : /\d/.test(json)
      ? Number(json)
      : json === "true";
  const isKnown = spec.type !== "choice" || spec.choices.some((choice) => choice.value === value);
  if (!isKnown) return undefined;
  const kind = typeof value === "number" ? undefined : "control";
  return { text: valueName(value, spec), kind, mention: { option: spec.name, value } };
}
