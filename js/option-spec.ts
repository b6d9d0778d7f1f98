import type { Algorithm, Need } from "./generated/options.js";

/** One of the values that an option can take. */
export interface OptionChoice {
  value: string;
  description: string;
}

/** One option, as `optionSchema` lists it. */
export type OptionSpec = {
  name: string;
  description: string;
  /** The default, where it is the same for all data. Otherwise the description gives it. */
  default?: string | number | boolean;
  /** The algorithms that use it; empty for all. */
  algorithms: Algorithm[];
  /** What else it needs in order to apply. */
  needs?: Need;
  /** Whether it tunes the algorithm. If not, it describes the problem, and suits any algorithm. */
  tuning: boolean;
} & (
  | {
      type:
        | "boolean"
        | "countOrFalse"
        | "penalty"
        | "string"
        | "strings"
        | "column"
        | "columnOrFalse"
        | "label"
        | "signByColumn"
        | "threshold"
        | "columns";
    }
  | { type: "integer"; min: number; max: number }
  | { type: "number"; min: number; max: number; exclusiveMin: boolean; exclusiveMax: boolean }
  | { type: "choice"; choices: OptionChoice[] }
  | { type: "choiceByColumn"; choices: OptionChoice[] }
);
