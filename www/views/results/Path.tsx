import type { Model } from "tabfit";
import { figure, plural } from "../../text/format";
import { weightSign } from "../../text/scores";
import { optionLabel } from "../../text/words";
import { useAsync } from "../common/hooks";
import { Plot } from "../plot/Plot";
import { guide, type Point, type Series, span } from "../plot/series";
import { useAwaited } from "./Report";

type Step = NonNullable<Model["path"]>[number];

/** As many as there are colours. */
const MOST_LINES = 7;

/** The penalties that cross-validation tried: their losses, and the weights under each. */
export function Path({ model, path }: { model: Model; path: Step[] }) {
  const chosen = path.find(({ penalty }) => penalty === model.penalty);
  const x = { label: optionLabel(model.options.l1 === "cv" ? "l1" : "l2"), log: true };
  const along = (height: (step: Step) => number, part?: string) =>
    path.map((step): Point => [step.penalty, height(step), part]);
  const { value: weights = [], busy } = useAsync(() => weightLines(model, path), [model.positive]);
  useAwaited(busy);
  if (!chosen) return null;
  const [low, high] = span(weights.flatMap(({ points }) => points.map((point) => point[1])));
  return (
    <>
      <div class="panel">
        <h3>The path of penalties</h3>
        <p class="hint">
          Cross-validation chose {figure(chosen.penalty)}, which leaves{" "}
          {plural(chosen.nonZero, "weight")} other than zero.
        </p>
        <Plot
          name="Cross-validated loss against the penalty"
          x={x}
          y={{ label: `Loss (${model.loss})` }}
          series={[
            guide(
              "One standard error",
              ...along(({ loss, error }) => loss + error, "above"),
              ...along(({ loss, error }) => loss - error, "below"),
            ),
            { name: "Held-out loss", colour: 0, points: along(({ loss }) => loss) },
            { name: "Chosen", colour: 1, mark: "dots", points: [[chosen.penalty, chosen.loss]] },
          ]}
        />
      </div>
      {weights.length > 0 && (
        <div class="panel">
          <h3>Weights along the path</h3>
          <p class="hint">The largest ones, which a stronger penalty pulls towards zero.</p>
          <Plot
            name="Weights against the penalty"
            x={x}
            y={{ label: "Weight" }}
            series={[...weights, guide("Chosen", [chosen.penalty, low], [chosen.penalty, high])]}
          />
        </div>
      )}
    </>
  );
}

/** None with a weight for each class, or where the path was too large to keep its weights. */
async function weightLines(model: Model, path: Step[]): Promise<Series[]> {
  const chosen = path.find(({ penalty }) => penalty === model.penalty)?.weights;
  if (model.link === "softmax" || !chosen?.length) return [];
  const { weights } = await model.coefficients();
  return weights
    .map(({ feature }, index) => ({ feature, index, size: Math.abs(chosen[index] ?? 0) }))
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_LINES)
    .map(({ feature, index }, colour) => ({
      name: feature,
      colour,
      points: path.map((step) => [step.penalty, weightSign(model) * (step.weights[index] ?? 0)]),
    }));
}
