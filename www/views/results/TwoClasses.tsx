import { useState } from "preact/hooks";
import type { Metrics } from "tabfit";
import { figure, percent } from "../../text/format";
import { Field } from "../common/controls";
import { Plot } from "../plot/Plot";
import { type Series, span } from "../plot/series";
import { Confusion } from "./Confusion";

const diagonal = (name: string): Series => ({
  name,
  colour: "guide",
  dash: "4 5",
  points: [
    [0, 0],
    [1, 1],
  ],
});

/** A confusion matrix with a movable threshold, the ROC curve and calibration. */
export function TwoClasses({ metrics, classes }: { metrics: Metrics; classes: string[] }) {
  const { roc = [], calibration = [], positiveIndex: positive = 1 } = metrics;
  const hasProbabilities = metrics.logLoss != null;
  const [wanted, setWanted] = useState(hasProbabilities ? 0.5 : 0);
  // The curve has a point at every hundredth of probability, so the counts are exact.
  const at = roc.findLast(({ threshold }) => threshold >= wanted) ?? roc[0];
  if (!at) return null;
  const [low, high] = hasProbabilities ? [0, 1] : span(roc.map(({ threshold }) => threshold));
  const [yes = "", no = ""] = [classes[positive], classes[1 - positive]];
  const counts = [
    [at.trueNegatives, at.falsePositives],
    [at.falseNegatives, at.truePositives],
  ];
  const measure = hasProbabilities ? "probability" : "score";
  const outcome = `Saying “${yes}” from a ${measure} of ${figure(at.threshold)} gets ${percent(at.truePositiveRate)} of the “${yes}” rows right, and ${percent(1 - at.falsePositiveRate)} of the “${no}” rows.`;
  return (
    <>
      <div class="panel">
        <h3>Confusion matrix</h3>
        <p class="hint">Move the threshold to trade one kind of mistake for the other.</p>
        <Confusion counts={counts} classes={[no, yes]} />
        <Field label="Threshold" hint={outcome}>
          {(attributes) => (
            <input
              {...attributes}
              type="range"
              min={Math.floor(low)}
              max={Math.ceil(high)}
              step={0.01}
              value={wanted}
              onInput={(event) => setWanted(event.currentTarget.valueAsNumber)}
            />
          )}
        </Field>
      </div>
      <div class="panel">
        <h3>ROC curve</h3>
        <p class="hint">Every threshold at once. Nearer the top left is better.</p>
        <Plot
          name="ROC curve"
          x={{ label: "False positive rate", domain: [0, 1] }}
          y={{ label: "True positive rate", domain: [0, 1] }}
          series={[
            diagonal("Chance"),
            {
              name: "Model",
              colour: 0,
              points: roc.map((p) => [p.falsePositiveRate, p.truePositiveRate]),
            },
            {
              name: "Your threshold",
              colour: 1,
              mark: "dots",
              points: [[at.falsePositiveRate, at.truePositiveRate]],
            },
          ]}
        />
      </div>
      {calibration.length > 0 && (
        <div class="panel">
          <h3>Calibration</h3>
          <p class="hint">On the diagonal, a probability of 0.7 comes true 7 times in 10.</p>
          <Plot
            name="Calibration"
            x={{ label: "Predicted probability", domain: [0, 1] }}
            y={{ label: "Share that came true", domain: [0, 1] }}
            series={[
              diagonal("Perfect"),
              {
                name: "Model",
                colour: 0,
                mark: "both",
                points: calibration.map((p) => [p.predicted, p.observed]),
              },
            ]}
          />
        </div>
      )}
    </>
  );
}
