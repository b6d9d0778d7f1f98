import { useState } from "preact/hooks";
import type { Model } from "tabfit";
import { loaded } from "../../state/data";
import { type Example, examplesFor, judge, type Verdict } from "../../state/what-if";
import type { Run } from "../../storage/shapes";
import { alignedPercent, figure, signedBeside } from "../../text/format";
import { Bars } from "../common/Bars";
import { Callout, Warnings } from "../common/Callout";
import { useAsync } from "../common/hooks";
import { LineEditor, RowEditor } from "./RowEditor";

const MOST_CLASSES = 5;
const MOST_CONTRIBUTIONS = 8;

export function WhatIf({ run, model }: { run: Run; model: Model }) {
  const [turn, setTurn] = useState(0);
  const [edited, setEdited] = useState<Example | undefined>(undefined);
  const examples = examplesFor(model, loaded.value);
  const example = edited ?? examples[turn % examples.length] ?? "";
  const { value, problem } = useAsync(
    (signal) => judge(model, example, signal),
    [JSON.stringify(example)],
  );
  const next = () => {
    setTurn(turn + 1);
    setEdited(undefined);
  };
  return (
    <div class="part what-if">
      <div class="row spread">
        <div>
          <h3>What if?</h3>
          <p class="hint">Change a value, and see the prediction and its reasons follow.</p>
        </div>
        {examples.length > 1 && (
          <button type="button" onClick={next}>
            Try another row
          </button>
        )}
      </div>
      <div class="panels">
        <div class="panel">
          {typeof example === "string" ? (
            <LineEditor line={example} onChange={setEdited} />
          ) : (
            <RowEditor columns={model.columns} row={example} onChange={setEdited} />
          )}
        </div>
        <div class="panel outcome">
          {problem && <Callout tone="warning" message={problem.message} />}
          {value && <Outcome verdict={value} model={model} target={run.options.target} />}
        </div>
      </div>
    </div>
  );
}

function Outcome({ verdict, model, target }: { verdict: Verdict; model: Model; target: unknown }) {
  const { prediction, probabilities, contributions, warnings } = verdict;
  const likeliest = probabilities
    ?.map((value, index) => ({ name: String(model.classes?.[index]), value }))
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_CLASSES);
  const reasons = contributions
    .slice(0, MOST_CONTRIBUTIONS)
    .map(({ column, value }) => ({ name: column, value }));
  return (
    <>
      <p class="prediction">
        <span class="hint">Predicted {typeof target === "string" ? target : "label"}</span>
        <output>{model.classes ? String(prediction) : figure(prediction as number)}</output>
      </p>
      {likeliest && (
        <Bars label="Probabilities" items={likeliest} write={alignedPercent} full={1} />
      )}
      <p class="hint">
        <strong>Why?</strong> {barsMeaning(model, verdict)}
      </p>
      <Bars
        label="Explanation"
        items={reasons}
        write={signedBeside(reasons[0]?.value ?? 1)}
        signed
      />
      <Warnings warnings={warnings} />
    </>
  );
}

function barsMeaning({ classes, link }: Model, { prediction, base }: Verdict): string {
  if (classes?.length === 2) {
    return `Bars to the right speak for “${classes[1]}”, and to the left for “${classes[0]}”.`;
  }
  if (classes) return `Bars to the right speak for “${prediction}”, and to the left against it.`;
  const moved = link === "log" ? "the log of the prediction" : "the prediction";
  return `Each bar is what one value adds to ${moved}, which starts at ${figure(base)}.`;
}
