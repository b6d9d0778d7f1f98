import { useState } from "preact/hooks";
import type { Label, Threshold as Rule } from "tabfit";
import { mirrored, stopsFor } from "../../state/decision";
import { type Problem, toProblem } from "../../state/problem";
import type { Run } from "../../storage/shapes";
import { chance } from "../../text/format";
import { Callout } from "../common/Callout";
import { Field, TextInput } from "../common/controls";
import { ClassChoice } from "./ClassChoice";

interface Props {
  run: Run;
  classes: Label[];
  positive: Label;
  threshold: number;
  /** While the slider is being dragged. */
  onDraft: (threshold: number) => void;
  onRule: (rule: Rule, positive: Label) => Promise<unknown>;
}

const numberIn = (text: string) => (text.trim() === "" ? Number.NaN : Number(text));

/** The positive class, and the ways to say from what probability it is predicted. */
export function Threshold({ run, classes, positive, threshold, onDraft, onRule }: Props) {
  const [problem, setProblem] = useState<Problem | undefined>(undefined);
  const apply = (rule: Rule, of = positive) => {
    setProblem(undefined);
    onRule(rule, of).catch((error) => setProblem(toProblem(error)));
  };
  const type = (text: string) => {
    const value = numberIn(text);
    if (value >= 0 && value <= 1) apply(value);
    else setProblem({ message: "A threshold is a probability from 0 to 1, such as 0.2." });
  };
  const swapTo = (other: Label | undefined) => {
    const costs = run.decision?.costs;
    const swapped = costs && {
      falsePositive: costs.falseNegative,
      falseNegative: costs.falsePositive,
    };
    apply(swapped ?? mirrored(threshold), other);
  };
  const stops = stopsFor(run.heldOut?.roc);
  const stopAt = ({ valueAsNumber }: HTMLInputElement) => stops[valueAsNumber] ?? threshold;
  const above = stops.findIndex((stop) => stop >= threshold);
  return (
    <div class="threshold screen-only">
      <div class="fields">
        <ClassChoice
          label="Positive class"
          classes={classes}
          value={classes.indexOf(positive)}
          onChange={(position) => swapTo(classes[position])}
        />
        <Field label="From a probability of">
          {(attributes) => <TextInput {...attributes} value={chance(threshold)} onChange={type} />}
        </Field>
      </div>
      <input
        type="range"
        aria-label="Threshold"
        aria-valuetext={chance(threshold)}
        min={0}
        max={stops.length - 1}
        value={above < 0 ? stops.length - 1 : above}
        onInput={(event) => onDraft(stopAt(event.currentTarget))}
        onChange={(event) => apply(stopAt(event.currentTarget))}
      />
      <div class="row">
        {run.heldOut?.f1 != null && (
          <button type="button" class="small" onClick={() => apply("f1")}>
            Find the best F1
          </button>
        )}
        <button type="button" class="small" disabled={threshold === 0.5} onClick={() => apply(0.5)}>
          Back to 0.5
        </button>
      </div>
      <FromCosts {...{ run, classes, positive }} onCosts={apply} onProblem={setProblem} />
      {problem && <Callout tone="error" message={problem.message} />}
    </div>
  );
}

interface CostsProps {
  run: Run;
  classes: Label[];
  positive: Label;
  onCosts: (costs: Rule) => void;
  onProblem: (problem: Problem) => void;
}

function FromCosts({ run, classes, positive, onCosts, onProblem }: CostsProps) {
  const { falsePositive = 1, falseNegative = 1 } = run.decision?.costs ?? {};
  // They are held in the order of the classes, so that each stays with its mistake.
  const turned = (pair: string[]) => (positive === classes[0] ? pair : pair.toReversed());
  const [byClass, setByClass] = useState(turned([`${falsePositive}`, `${falseNegative}`]));
  const texts = turned(byClass);
  const submit = (event: Event) => {
    event.preventDefault();
    const [falsePositive = 0, falseNegative = 0] = texts.map(numberIn);
    const isCost = (cost: number) => cost > 0 && Number.isFinite(cost);
    if (isCost(falsePositive) && isCost(falseNegative)) onCosts({ falsePositive, falseNegative });
    else onProblem({ message: "Both costs must be numbers above 0, such as 1 and 20." });
  };
  const kinds = [
    ["Cost of a false alarm", `Saying “${positive}” wrongly.`],
    ["Cost of a miss", `Overlooking a “${positive}” row.`],
  ] as const;
  return (
    <details>
      <summary>Set it from what mistakes cost</summary>
      <form class="fields" onSubmit={submit}>
        {kinds.map(([label, hint], index) => (
          <Field key={label} label={label} hint={hint}>
            {(attributes) => (
              <input
                {...attributes}
                type="text"
                autocomplete="off"
                value={texts[index]}
                onInput={(event) =>
                  setByClass(turned(texts.with(index, event.currentTarget.value)))
                }
              />
            )}
          </Field>
        ))}
        <button type="submit" class="small">
          Use these costs
        </button>
      </form>
    </details>
  );
}
