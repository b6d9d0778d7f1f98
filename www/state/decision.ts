// The threshold of a run with two classes. Its model holds it, so whatever uses the model obeys.

import { signal } from "@preact/signals";
import type { Label, Metrics, RocPoint, Threshold as Rule } from "tabfit";
import type { Run } from "../storage/shapes";
import { modelOf, reviseRun, runs } from "./runs";

/** The last change asked for, until the run has it. */
export const deciding = signal<Promise<void> | undefined>(undefined);

/** Changes are made in turn, and one that a later one has overtaken is passed over. */
export function decide({ id }: Run, rule: Rule, positive: Label): Promise<void> {
  const change = async () => {
    const run = runs.value.find((run) => run.id === id);
    if (!run || deciding.value !== turn) return;
    const model = await (await modelOf(run)).withThreshold(rule, { positive });
    const { threshold = 0.5, heldOut, warnings } = model;
    const decision = { threshold, positive, costs: typeof rule === "object" ? rule : undefined };
    // Directions speak of the positive class, so they turn with it.
    const { monotone } = model.options;
    const options = monotone ? { ...run.options, positive, monotone } : run.options;
    await reviseRun(run, model, { decision, heldOut, warnings, options });
  };
  const turn: Promise<void> = Promise.allSettled([deciding.value])
    .then(change)
    .finally(() => {
      if (deciding.value === turn) deciding.value = undefined;
    });
  deciding.value = turn;
  return turn;
}

/** The threshold that gives the same answers when the other class is the positive one. */
export function mirrored(threshold: number): number {
  return Number((1 - threshold).toFixed(12));
}

/** The steps of a slider within each power of ten. The package's curves are exact at these. */
const DIGITS = [10, 11, 12, 14, 16, 18, 20, 22, 25, 28, 32, 36, 40, 45, 50, 56, 63, 70, 80, 90];
const MOST_POWERS = 5;

/**
 * Where a slider stops: at every hundredth and, if a class is rare, in ever finer steps towards
 * its end, down to a tenth of its share.
 */
export function stopsFor(roc: RocPoint[] | undefined): number[] {
  const [point] = roc ?? [];
  const positives = point ? point.truePositives + point.falseNegatives : 1;
  const negatives = point ? point.trueNegatives + point.falsePositives : 1;
  const tail = (weight: number) => {
    const powers = Math.ceil(-Math.log10(weight / (positives + negatives))) - 1;
    return Array.from({ length: Math.min(Math.max(powers, 0), MOST_POWERS) }, (_, power) =>
      DIGITS.map((digits) => Number(`${digits}e-${power + 4}`)),
    ).flat();
  };
  const hundredths = Array.from({ length: 99 }, (_, step) => (step + 1) / 100);
  return [...tail(positives), ...hundredths, ...tail(negatives).map(mirrored)].sort(
    (a, b) => a - b,
  );
}

/** The confusion matrix at a threshold for the class at `positive`, read off the ROC curve. */
export function confusionAt(
  { roc = [], positiveIndex = 1 }: Metrics,
  threshold: number,
  positive: number,
): number[][] | undefined {
  // The curve of a model of format 1 is always about its last class.
  const wanted = positive === positiveIndex ? threshold : mirrored(threshold);
  const at = roc.findLast((point) => point.threshold >= wanted - 1e-15) ?? roc[0];
  if (!at) return undefined;
  const counts = [
    [at.trueNegatives, at.falsePositives],
    [at.falseNegatives, at.truePositives],
  ];
  return positiveIndex === 1 ? counts : counts.map((row) => row.toReversed()).toReversed();
}
