import type { Metrics } from "tabfit";
import { count } from "../../text/format";
import { type Times, timeUnit } from "../../text/time";
import { Plot } from "../plot/Plot";
import { guide, type Point, type Series, span } from "../plot/series";

interface Props {
  metrics: Metrics;
  /** Of a target that is a date. */
  times?: Times;
}

function sampleName({ residuals = [], rows }: Metrics): string {
  const sampled = residuals.length < rows ? `${count(residuals.length)} of ` : "";
  return `${sampled}${count(rows)} held-out rows`;
}

export function RegressionPlots({ metrics, times }: Props) {
  const { residuals = [] } = metrics;
  if (residuals.length === 0) return null;
  const [low, high] = span(residuals.map(({ actual }) => actual));
  const [least, most] = span(residuals.map(({ predicted }) => predicted));
  const unit = times && timeUnit(Math.max(...residuals.map(({ residual }) => Math.abs(residual))));
  const series = (points: Point[], from: Point, to: Point): Series[] => [
    { name: sampleName(metrics), colour: 0, mark: "dots", points },
    guide("Perfect", from, to),
  ];
  return (
    <>
      <OverTime metrics={metrics} times={times} />
      <div class="panel">
        <h3>Predicted against actual</h3>
        <p class="hint">The nearer the line, the better.</p>
        <Plot
          name="Predicted against actual"
          x={{ label: "Actual", times }}
          y={{ label: "Predicted", times }}
          series={series(
            residuals.map((row) => [row.actual, row.predicted]),
            [low, low],
            [high, high],
          )}
        />
      </div>
      <div class="panel">
        <h3>Residuals</h3>
        <p class="hint">A curve or a funnel shows where the model is weak.</p>
        <Plot
          name="Residuals against predictions"
          x={{ label: "Predicted", times }}
          y={{ label: `Actual − predicted${unit ? `, in ${unit.name}` : ""}` }}
          series={series(
            residuals.map((row) => [row.predicted, row.residual / (unit?.seconds ?? 1)]),
            [least, 0],
            [most, 0],
          )}
        />
      </div>
    </>
  );
}

function OverTime({ metrics, times }: Props) {
  const dated = (metrics.residuals ?? [])
    .flatMap(({ time, ...row }) => (time == null ? [] : { time, ...row }))
    .sort((a, b) => a.time - b.time);
  const moments = new Set(dated.map(({ time }) => time)).size;
  if (!metrics.timeColumn || moments < 2) return null;
  // A line through several rows of one date would be a scribble.
  const mark = moments === dated.length ? "line" : "dots";
  const isDaily = dated.every(({ time }) => time % 86_400 === 0);
  return (
    <div class="panel wide">
      <h3>Over time</h3>
      <p class="hint">{`Actual and predicted, for ${sampleName(metrics)}.`}</p>
      <Plot
        name="Actual and predicted over time"
        x={{ label: metrics.timeColumn, times: isDaily ? "days" : "local" }}
        y={{ label: "Value", times }}
        series={[
          { name: "Actual", colour: 6, mark, points: dated.map((row) => [row.time, row.actual]) },
          {
            name: "Predicted",
            colour: 0,
            mark,
            points: dated.map((row) => [row.time, row.predicted]),
          },
        ]}
      />
    </div>
  );
}
