import { useState } from "preact/hooks";
import type { Model } from "tabfit";
import { alignedPercent, figure, signed } from "../../text/format";
import { Bars } from "../common/Bars";
import { Callout } from "../common/Callout";
import { Field, Select } from "../common/controls";
import { type Outcome, useAsync } from "../common/hooks";

const FEW = 10;
const MANY = 100;
const MOST_WEIGHTS = 100_000;

/** What the model relies on: importance and, for a linear model, coefficients. */
export function Influence({ model }: { model: Model }) {
  return (
    <>
      <Importance model={model} />
      {model.kind === "linear" && <Coefficients model={model} />}
    </>
  );
}

function Importance({ model }: { model: Model }) {
  const outcome = useAsync(() => model.importance({ limit: MANY }), [model]);
  const items = outcome.value?.map(({ column, value }) => ({ name: column, value }));
  return (
    <div class="panel">
      <h3>What matters most</h3>
      <p class="hint">Importance: each column's share of what the model learned.</p>
      <Largest label="Importance" items={items} outcome={outcome} write={alignedPercent} />
    </div>
  );
}

function Coefficients({ model }: { model: Model }) {
  // Each class has its own largest weights, so many classes need many features.
  const scores = model.link === "softmax" ? (model.classes?.length ?? 1) : 1;
  const limit = Math.min(MANY * scores, Math.ceil(MOST_WEIGHTS / scores));
  const outcome = useAsync(() => model.coefficients({ limit }), [model]);
  const [score, setScore] = useState(0);
  const { intercept = [], weights } = outcome.value ?? {};
  const items = weights
    ?.map(({ feature, values }) => ({ name: feature, value: values[score] ?? 0 }))
    .sort((a, b) => Math.abs(b.value) - Math.abs(a.value))
    .slice(0, MANY);
  const classes = (model.classes ?? []).map((name, index) => ({
    value: `${index}`,
    text: `${name}`,
  }));
  const subject = scoreName(model, score);
  return (
    <div class="panel">
      <h3>Coefficients</h3>
      <p class="hint">
        What one more unit adds to {subject}. The intercept is {figure(intercept[score])}.
      </p>
      {intercept.length > 1 && (
        <Field label="Class">
          {(attributes) => (
            <Select
              {...attributes}
              value={`${score}`}
              choices={classes}
              onChange={(index) => setScore(Number(index))}
            />
          )}
        </Field>
      )}
      <Largest label="Coefficients" items={items} outcome={outcome} write={signed} signed />
    </div>
  );
}

function scoreName({ classes, link }: Model, score: number): string {
  if (!classes) return link === "log" ? "the log of the prediction" : "the prediction";
  return `the score for “${classes[link === "softmax" ? score : 1]}”`;
}

interface LargestProps {
  label: string;
  items?: { name: string; value: number }[];
  outcome: Outcome<unknown>;
  write: (value: number) => string;
  signed?: boolean;
}

function Largest({ items, outcome, ...bars }: LargestProps) {
  const [all, setAll] = useState(false);
  if (outcome.problem) return <Callout tone="note" message={outcome.problem.message} />;
  if (!items) return null;
  if (items.length === 0) return <p>Nothing: the model is a constant.</p>;
  return (
    <>
      <Bars {...bars} items={all ? items : items.slice(0, FEW)} />
      {items.length > FEW && (
        <button type="button" class="link" onClick={() => setAll(!all)}>
          {all
            ? "Show fewer"
            : `Show ${items.length < MANY ? "all" : "the largest"} ${items.length}`}
        </button>
      )}
    </>
  );
}
