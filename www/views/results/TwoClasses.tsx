import { useState } from "preact/hooks";
import type { Metrics } from "tabfit";
import { figure, percent } from "../../text/format";
import { Field } from "../common/controls";
import { Plot } from "../plot/Plot";
import type { Series } from "../plot/series";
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
  const { roc = [], calibration = [], positive = 1 } = metrics;
  // The slider steps through the curve's own points, so that every count is exact.
  const steps = roc
    .filter(({ threshold }) => Number.isFinite(threshold))
    .sort((a, b) => a.threshold - b.threshold);
  const even = metrics.logLoss == null ? 0 : 0.5;
  const [step, setStep] = useState(steps.findIndex(({ threshold }) => threshold >= even));
  const at = steps.at(step);
  if (!at) return null;
  const [yes = "", no = ""] = [classes[positive], classes[1 - positive]];
  const counts = [
    [at.trueNegatives, at.falsePositives],
    [at.falseNegatives, at.truePositives],
  ];
  const threshold = figure(at.threshold);
  const outcome = `It finds ${percent(at.truePositiveRate)} of the “${yes}” rows, and wrongly flags ${percent(at.falsePositiveRate)} of the “${no}” rows.`;
  return (
    <>
      <div class="panel">
        <h3>Where it goes wrong</h3>
        <Confusion counts={counts} classes={[no, yes]} />
        <Field label={`Threshold: say “${yes}” from ${threshold}`} hint={outcome}>
          {(attributes) => (
            <input
              {...attributes}
              type="range"
              max={steps.length - 1}
              value={steps.indexOf(at)}
              aria-valuetext={threshold}
              onInput={(event) => setStep(event.currentTarget.valueAsNumber)}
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
