import { useState } from "preact/hooks";
import type { Model } from "tabfit";
import { loaded } from "../../state/data";
import { level, positiveOfTwo } from "../../state/scoring";
import { type Example, examplesFor, judge, type Verdict } from "../../state/what-if";
import { alignedPercent, signedBeside } from "../../text/format";
import { rawScoreName, subjectOf } from "../../text/scores";
import { timeUnit, valueText } from "../../text/time";
import { Bars } from "../common/Bars";
import { Callout, Warnings } from "../common/Callout";
import { useAsync } from "../common/hooks";
import { Level } from "./Level";
import { LineEditor, RowEditor } from "./RowEditor";

const MOST_CLASSES = 5;

export function WhatIf({ model }: { model: Model }) {
  const [turn, setTurn] = useState(0);
  const [edited, setEdited] = useState<Example | undefined>(undefined);
  const examples = examplesFor(model, loaded.value);
  const example = edited ?? examples[turn % examples.length] ?? "";
  const { value, problem } = useAsync(
    (signal) => judge(model, example, level.value, signal),
    [model, JSON.stringify(example), level.value],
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
      <div class="trial">
        <div class="prediction">
          {problem && <Callout tone="warning" message={problem.message} />}
          {value && <Prediction verdict={value} model={model} />}
        </div>
        <div class="panel editor">
          {typeof example === "string" ? (
            <LineEditor line={example} onChange={setEdited} />
          ) : (
            <RowEditor columns={model.columns} row={example} onChange={setEdited} />
          )}
        </div>
        <div class="panel outcome">{value && <Why verdict={value} model={model} />}</div>
      </div>
    </div>
  );
}

interface Props {
  verdict: Verdict;
  model: Model;
}

function Prediction({ verdict: { prediction, probabilities, interval }, model }: Props) {
  const { classes, target } = model;
  const positive = positiveOfTwo(model) ?? prediction;
  const write = (value: number) => valueText(value, subjectOf(model).times);
  const chance = probabilities?.[(classes as unknown[]).indexOf(positive)];
  return (
    <>
      <span class="hint">Predicted {target?.name ?? (classes ? "label" : "value")}</span>
      <output>{classes ? String(prediction) : write(prediction as number)}</output>
      {chance !== undefined && <p>{`${alignedPercent(chance)} probability of “${positive}”`}</p>}
      {interval && (
        <div class="row interval">
          <Level label="Level of the interval" />
          <p>{`likely from ${write(interval.lower)} to ${write(interval.upper)}`}</p>
        </div>
      )}
    </>
  );
}

function Why({ verdict, model }: Props) {
  const { probabilities = [], reasons, warnings } = verdict;
  const likeliest = probabilities
    .map((value, index) => ({ name: String(model.classes?.[index]), value }))
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_CLASSES);
  const isTime = subjectOf(model).times && model.link === "identity";
  const unit = isTime ? timeUnit(reasons[0]?.value ?? 0) : undefined;
  const items = reasons.map(({ column, word, value }) => ({
    name: word === undefined ? column : `${column}: “${word}”`,
    value: value / (unit?.seconds ?? 1),
  }));
  return (
    <>
      {likeliest.length > 0 && (
        <Bars label="Probabilities" items={likeliest} write={alignedPercent} full={1} />
      )}
      <p class="hint">
        <strong>Why?</strong> {barsMeaning(model, verdict, unit?.name)}
      </p>
      <Bars label="Explanation" items={items} write={signedBeside(items[0]?.value ?? 1)} signed />
      <Warnings warnings={warnings} />
    </>
  );
}

function barsMeaning(model: Model, verdict: Verdict, unit?: string): string {
  if (verdict.reasons.length === 0) return "Nothing sets this row apart from an average one.";
  if (model.classes) {
    const favoured = positiveOfTwo(model) ?? verdict.prediction;
    return `Bars to the right speak for “${favoured}”, and to the left against it.`;
  }
  return `Each bar is what one value adds to ${rawScoreName(model)}${unit ? `, in ${unit}` : ""}.`;
}
