// Who runs in each race, and with which options.

import type { Algorithm, Selector, TrainSettings } from "tabfit";
import type { RaceKind } from "../storage/shapes";
import { applies, choicesOf, familyOf, optionsFor, settingsOf } from "./setup";

/** So that one slow solver cannot hold up the rest. The user's own time limit outranks it. */
export const RACER_SECONDS = 10;

export function racers(kind: RaceKind): TrainSettings[] {
  switch (kind) {
    case "solvers":
      return valuesOf<Algorithm>("algorithm")
        .filter((algorithm) => familyOf(algorithm) === "linear" && takesThePenalty(algorithm))
        .map((algorithm) => optionsFor(algorithm, linearRules()));
    case "selectors":
      return valuesOf<Selector>("selector").map((selector) =>
        optionsFor("cd", { ...linearRules(), selector }),
      );
    case "trees":
      // Without early stopping both grow the same number of trees.
      return [
        optionsFor("gbdt", { earlyStopping: false }),
        optionsFor("goss", { earlyStopping: false }),
      ];
  }
}

/** A solver that would drop the L1 penalty would race to another minimum. */
function takesThePenalty(algorithm: Algorithm): boolean {
  const settings = settingsOf(algorithm);
  return !settings.l1 || applies("l1", algorithm, settings);
}

/** One objective, on all rows, with no time spent on validation and each solver's own steps. */
function linearRules(): TrainSettings {
  const timeLimit = settingsOf("cd").timeLimit ?? RACER_SECONDS;
  return { validation: undefined, learningRate: undefined, timeLimit };
}

function valuesOf<T>(option: string): T[] {
  return choicesOf(option).map(({ value }) => value as T);
}
