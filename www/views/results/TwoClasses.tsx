import { useState } from "preact/hooks";
import type { Label, Metrics, Model, Threshold as Rule } from "tabfit";
import { confusionAt, decide } from "../../state/decision";
import type { Run } from "../../storage/shapes";
import { percent } from "../../text/format";
import { decisionText } from "../../text/scores";
import { Plot } from "../plot/Plot";
import { guide, type Point, type Series } from "../plot/series";
import { Confusion } from "./Confusion";
import { Threshold } from "./Threshold";

const marker = (point: Point): Series[] =>
  Number.isFinite(point[0] + point[1])
    ? [{ name: "At the threshold", colour: 1, mark: "dots", points: [point] }]
    : [];

/** The rates of a confusion matrix, for the class at `yes`. NaN where there is nothing to count. */
function ratesIn(counts: number[][] | undefined, yes: number) {
  const cell = (actual: number, predicted: number) => counts?.[actual]?.[predicted] ?? Number.NaN;
  const no = 1 - yes;
  const [positives, negatives] = [cell(yes, yes) + cell(yes, no), cell(no, yes) + cell(no, no)];
  return {
    precision: cell(yes, yes) / (cell(yes, yes) + cell(no, yes)),
    recall: cell(yes, yes) / positives,
    falseAlarms: cell(no, yes) / negatives,
    prevalence: positives / (positives + negatives),
  };
}

function outcome(counts: number[][] | undefined, yes: number, positive: Label): string {
  const { recall, precision } = ratesIn(counts, yes);
  if (Number.isNaN(recall)) return "";
  if (recall === 0) return `That finds none of the “${positive}” rows.`;
  return `That finds ${percent(recall)} of the “${positive}” rows, and is right ${percent(precision)} of the times that it says so.`;
}

/** The threshold, the confusion matrix that it gives, and the curves of all thresholds. */
export function TwoClasses({ run, model }: { run: Run; model: Model }) {
  const [draft, setDraft] = useState<number | undefined>(undefined);
  const { classes = [] } = model;
  const { heldOut: metrics } = run;
  const positive = run.decision?.positive ?? model.positive ?? (classes[1] as Label);
  const threshold = draft ?? run.decision?.threshold ?? model.threshold;
  const yes = classes.indexOf(positive);
  const counts =
    (draft === undefined ? metrics?.confusion : undefined) ??
    (metrics && confusionAt(metrics, threshold ?? 0, yes));
  const onRule = (rule: Rule, of: Label) =>
    decide(run, rule, of).finally(() => setDraft((now) => (now === rule ? undefined : now)));
  return (
    <>
      {threshold !== undefined && (
        <div class="panel" id="threshold">
          <h3>Threshold</h3>
          <p class="hint screen-only">
            Lower it to miss fewer rows, and raise it for fewer false alarms.
          </p>
          <Threshold {...{ run, classes, positive, threshold, onRule }} onDraft={setDraft} />
          <p>
            {decisionText(positive, threshold)} {outcome(counts, yes, positive)}
          </p>
        </div>
      )}
      {metrics && counts && (
        <div class="panel">
          <h3>Confusion matrix</h3>
          <p class="hint">Which class it takes for which.</p>
          <Confusion counts={counts} classes={classes.map(String)} rows={metrics.rows} />
        </div>
      )}
      {metrics && <Curves metrics={metrics} counts={counts} classes={classes} />}
    </>
  );
}

function Curves({
  metrics,
  counts,
  classes,
}: {
  metrics: Metrics;
  counts?: number[][];
  classes: Label[];
}) {
  const { roc = [], precisionRecall = [], calibration = [], positiveIndex = 1 } = metrics;
  const { precision, recall, falseAlarms, prevalence } = ratesIn(counts, positiveIndex);
  const name = `“${classes[positiveIndex]}”`;
  const line = (points: Point[]): Series => ({ name: "Model", colour: 0, points });
  // The probabilities of a rare class all lie near 0.
  const reach = Math.max(
    ...calibration.flatMap(({ predicted, observed }) => [predicted, observed]),
  );
  const top = reach > 0.5 ? 1 : reach || 1;
  return (
    <>
      {precisionRecall.length > 0 && (
        <div class="panel">
          <h3>Precision and recall</h3>
          <p class="hint">For {name}, at every threshold. Nearer the top right is better.</p>
          <Plot
            name="Precision against recall"
            x={{ label: "Recall", domain: [0, 1] }}
            y={{ label: "Precision", domain: [0, 1] }}
            series={[
              guide("Chance", [0, prevalence], [1, prevalence]),
              line(precisionRecall.map((point) => [point.recall, point.precision])),
              ...marker([recall, precision]),
            ]}
          />
        </div>
      )}
      {roc.length > 0 && (
        <div class="panel">
          <h3>ROC curve</h3>
          <p class="hint">For {name}, at every threshold. Nearer the top left is better.</p>
          <Plot
            name="ROC curve"
            x={{ label: "False positive rate", domain: [0, 1] }}
            y={{ label: "True positive rate", domain: [0, 1] }}
            series={[
              guide("Chance", [0, 0], [1, 1]),
              line(roc.map((point) => [point.falsePositiveRate, point.truePositiveRate])),
              ...marker([falseAlarms, recall]),
            ]}
          />
        </div>
      )}
      {calibration.length > 0 && (
        <div class="panel">
          <h3>Calibration</h3>
          <p class="hint">On the diagonal, {name} comes true as often as its probability says.</p>
          <Plot
            name="Calibration"
            x={{ label: "Predicted probability", domain: [0, top] }}
            y={{ label: "Share that came true", domain: [0, top] }}
            series={[
              guide("Perfect", [0, 0], [top, top]),
              { ...line(calibration.map((p) => [p.predicted, p.observed])), mark: "both" },
            ]}
          />
        </div>
      )}
    </>
  );
}
