import type { Metrics } from "tabfit";
import { count } from "../../text/format";
import { Plot } from "../plot/Plot";
import { type Point, type Series, span } from "../plot/series";

export function RegressionPlots({ metrics: { residuals = [], rows } }: { metrics: Metrics }) {
  if (residuals.length === 0) return null;
  const [low, high] = span(residuals.map(({ actual }) => actual));
  const [least, most] = span(residuals.map(({ predicted }) => predicted));
  const sampled = residuals.length < rows ? `${count(residuals.length)} of ` : "";
  const series = (points: Point[], from: Point, to: Point): Series[] => [
    { name: `${sampled}${count(rows)} held-out rows`, colour: 0, mark: "dots", points },
    { name: "Perfect", colour: "guide", dash: "4 5", points: [from, to] },
  ];
  return (
    <>
      <div class="panel">
        <h3>Predicted against actual</h3>
        <p class="hint">The nearer the line, the better.</p>
        <Plot
          name="Predicted against actual"
          x={{ label: "Actual" }}
          y={{ label: "Predicted" }}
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
          x={{ label: "Predicted" }}
          y={{ label: "Actual − predicted" }}
          series={series(
            residuals.map((row) => [row.predicted, row.residual]),
            [least, 0],
            [most, 0],
          )}
        />
      </div>
    </>
  );
}
