import { useState } from "preact/hooks";
import type { Label, Model } from "tabfit";
import { loaded } from "../../state/data";
import { type ColumnEffect, effectsOf, suits } from "../../state/effects";
import { hasProbabilities, positiveOfTwo } from "../../state/scoring";
import type { Run } from "../../storage/shapes";
import { count, percent } from "../../text/format";
import { subjectOf } from "../../text/scores";
import { secondsIn, valueText } from "../../text/time";
import { Bars } from "../common/Bars";
import { Callout } from "../common/Callout";
import { useAsync } from "../common/hooks";
import { Plot } from "../plot/Plot";
import { type Axis, type Point, span } from "../plot/series";
import { ClassChoice } from "./ClassChoice";
import { useAwaited } from "./Report";

const MOST_CATEGORIES = 8;

/** How the prediction follows each important column: partial dependence, on the open data. */
export function Effects({ run, model }: { run: Run; model: Model }) {
  const [chosen, setChosen] = useState(0);
  const { classes } = model;
  const wanted = positiveOfTwo(model) ?? classes?.[chosen];
  const data = suits(model, loaded.value) ? loaded.value : undefined;
  const { value, problem, busy } = useAsync(
    async (signal) => data && { of: wanted, effects: await effectsOf(model, data, wanted, signal) },
    [data, wanted],
  );
  useAwaited(busy);
  if (value?.effects.length === 0 || model.columns.every(({ type }) => type === "text"))
    return null;
  if (!data) {
    return (
      <div class="panel wide screen-only">
        <h3>Effects</h3>
        <p class="hint">
          Open {run.data ? run.fileName : "a file with the model's columns"} under Data, to see how
          each column moves the prediction.
        </p>
      </div>
    );
  }
  const y = axisFor(model, value?.effects ?? []);
  return (
    <div class="panel wide">
      <h3>Effects</h3>
      <p class="hint">
        The average {measure(model, value ? value.of : wanted)} if every row of {data.file.name} had
        this value. It shows what the model learned, which need not be a cause.
      </p>
      {classes && classes.length > 2 && (
        <ClassChoice label="Effects on" classes={classes} value={chosen} onChange={setChosen} />
      )}
      {problem && <Callout tone="note" message={problem.message} />}
      <div class="effects">
        {value?.effects.map((effect) => (
          <div key={effect.column.name}>
            <h4>{effect.column.name}</h4>
            {effect.values.some((value) => typeof value !== "number") && !effect.column.times ? (
              <ByCategory effect={effect} y={y} />
            ) : (
              <Curve effect={effect} y={y} />
            )}
          </div>
        ))}
      </div>
    </div>
  );
}

function measure(model: Model, of: Label | undefined): string {
  if (of === undefined) return "prediction";
  return `${hasProbabilities(model) ? "probability of" : "score for"} “${of}”`;
}

/** All the plots share it, so that a small effect looks small. */
function axisFor(model: Model, effects: ColumnEffect[]): Axis {
  const shares = hasProbabilities(model);
  return {
    label: shares ? "Probability" : model.classes ? "Score" : "Prediction",
    domain: span(effects.flatMap(({ predictions }) => span(predictions))),
    shares,
    times: subjectOf(model).times,
  };
}

function Curve({ effect: { column, values, predictions }, y }: { effect: ColumnEffect; y: Axis }) {
  const { name, times } = column;
  const places = values.map((value) => (times ? secondsIn(String(value)) : Number(value)));
  const points = places.map((place, index): Point => [place, Number(predictions[index])]);
  return (
    <Plot
      name={`Effect of ${name}`}
      x={{ label: name, times, whole: places.every(Number.isInteger) }}
      y={y}
      series={[{ name, colour: 0, mark: points.length > 10 ? "line" : "both", points }]}
      height={190}
      legend={false}
    />
  );
}

/** The commonest categories, with bars that start from the average of all. */
function ByCategory({
  effect: { column, values, predictions, rows },
  y,
}: {
  effect: ColumnEffect;
  y: Axis;
}) {
  const all = values.map((value, index) => ({
    name: String(value),
    prediction: Number(predictions[index]),
    rows: Number(rows[index]),
  }));
  const total = all.reduce((sum, { rows }) => sum + rows, 0) || 1;
  const average = all.reduce((sum, { prediction, rows }) => sum + (prediction * rows) / total, 0);
  const items = all
    .sort((a, b) => b.rows - a.rows)
    .slice(0, MOST_CATEGORIES)
    .map(({ name, prediction }) => ({ name, value: prediction - average }))
    .sort((a, b) => b.value - a.value);
  const write = (value: number) => (y.shares ? percent(value) : valueText(value, y.times));
  const [low = 0, high = 0] = y.domain ?? [];
  return (
    <>
      <Bars
        label={`Effect of ${column.name}`}
        items={items}
        write={(value) => write(average + value)}
        full={Math.max(high - average, average - low)}
        signed
      />
      <p class="hint">
        {all.length > items.length && `The commonest ${items.length} of ${count(all.length)}. `}
        Bars start from the average, {write(average)}.
      </p>
    </>
  );
}
