import { useState } from "preact/hooks";
import type { Model } from "tabfit";
import { isPenalised, isRegression } from "../../state/effects";
import { canRepeat } from "../../state/plans";
import { busy, runAgain } from "../../state/training";
import type { Run } from "../../storage/shapes";
import { alignedPercent, figure, signed } from "../../text/format";
import { rawScoreName, subjectOf, weightSign } from "../../text/scores";
import { Bars } from "../common/Bars";
import { Callout } from "../common/Callout";
import { type Outcome, useAsync } from "../common/hooks";
import { ClassChoice } from "./ClassChoice";
import { useAwaited } from "./Report";

const FEW = 10;
const MANY = 100;
const MOST_WEIGHTS = 100_000;
const UNPENALISED = { algorithm: "cg", l1: undefined, l2: 0 } as const;

/** What the model relies on: importance and, for a linear model, coefficients. */
export function Influence({ run, model }: { run: Run; model: Model }) {
  return (
    <>
      <Importance model={model} />
      {model.kind === "linear" && <Coefficients run={run} model={model} />}
    </>
  );
}

function Importance({ model }: { model: Model }) {
  const outcome = useAsync(() => model.importance({ limit: MANY }), []);
  const items = outcome.value?.map(({ column, value }) => ({ name: column, value }));
  return (
    <div class="panel">
      <h3>What matters most</h3>
      <p class="hint">Importance: each column's share of what the model learned.</p>
      <Largest label="Importance" items={items} outcome={outcome} write={alignedPercent} />
    </div>
  );
}

function Coefficients({ run, model }: { run: Run; model: Model }) {
  // Each class has its own largest weights, so many classes need many features.
  const scores = model.link === "softmax" ? (model.classes?.length ?? 1) : 1;
  const limit = Math.min(MANY * scores, Math.ceil(MOST_WEIGHTS / scores));
  const outcome = useAsync(() => model.coefficients({ limit }), []);
  const [score, setScore] = useState(0);
  const { intercept = [], weights } = outcome.value ?? {};
  const sign = weightSign(model);
  const items = weights
    ?.map(({ feature, values }) => ({ name: feature, value: sign * (values[score] ?? 0) }))
    .sort((a, b) => Math.abs(b.value) - Math.abs(a.value))
    .slice(0, MANY);
  const subject = scoreName(model, score);
  const mayRefit = isRegression(model) && isPenalised(model) && canRepeat(run);
  return (
    <div class="panel">
      <h3>Coefficients</h3>
      <p class="hint">
        What one more unit adds to {subject}. The intercept is{" "}
        {figure(sign * Number(intercept[score]))}.
      </p>
      {model.classes && intercept.length > 1 && (
        <ClassChoice label="Class" classes={model.classes} value={score} onChange={setScore} />
      )}
      <Largest label="Coefficients" items={items} outcome={outcome} write={signed} signed />
      {mayRefit && (
        <button
          type="button"
          class="link"
          disabled={busy.value}
          onClick={() => runAgain(run, UNPENALISED)}
        >
          Train without a penalty, for standard errors
        </button>
      )}
    </div>
  );
}

function scoreName(model: Model, score: number): string {
  const { classes, link, positive } = model;
  if (subjectOf(model).times) return `${rawScoreName(model)}, in seconds`;
  if (!classes) return rawScoreName(model);
  return `the score for “${link === "softmax" ? classes[score] : positive}”`;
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
  useAwaited(outcome.busy);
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
