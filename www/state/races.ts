// Who runs in each race, and with which options.

import type { Algorithm, Selector, TrainSettings } from "tabfit";
import type { RaceKind } from "../storage/shapes";
import { choicesOf, familyOf, takes } from "./schema";
import { optionsFor, settings } from "./setup";

/** So that one slow solver cannot hold up the rest. The user's own time limit outranks it. */
export const RACER_SECONDS = 10;

export function racers(kind: RaceKind): TrainSettings[] {
  switch (kind) {
    case "solvers":
      return valuesOf<Algorithm>("algorithm")
        .filter((solver) => familyOf(solver) === "linear" && takesThePenalty(solver))
        .map((solver) => optionsFor(solver, linearRules()));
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
function takesThePenalty(solver: Algorithm): boolean {
  return !settings.value.l1 || takes(solver, "l1");
}

/** One objective, on all rows, with no time spent on validation and each solver's own steps. */
function linearRules(): TrainSettings {
  const timeLimit = settings.value.timeLimit ?? RACER_SECONDS;
  return { validation: undefined, learningRate: undefined, timeLimit };
}

function valuesOf<T>(option: string): T[] {
  return choicesOf(option).map(({ value }) => value as T);
}
