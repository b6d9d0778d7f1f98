// Which runs share the convergence plot.

import { computed, signal } from "@preact/signals";
import { optionSchema } from "tabfit";
import { type RunPlan, runs, selected } from "./runs";
import { valueIn } from "./schema";
import { job } from "./training";

/** As many as there are colours. */
const MOST_PLOTTED = 7;

/** The run that the plot is about: the one in training, or else the selected one. */
export const focus = computed<RunPlan | undefined>(() => job.value?.live ?? selected.value);

/** The user's own ticks, by run. */
const ticks = signal<ReadonlyMap<string, boolean>>(new Map());

/** The options that shape the run's loss, such as a quantile's level. */
export function lossParameters({ loss, options }: RunPlan): [name: string, value: unknown][] {
  return optionSchema.train
    .filter(
      ({ needs }) =>
        needs?.type === "choice" && needs.option === "loss" && needs.values.includes(loss),
    )
    .filter(({ type }) => type === "number")
    .map(({ name, default: usual }) => [name, valueIn(options, name) ?? usual]);
}

/** Losses compare only on the same data, target, weights and loss; a race keeps to itself. */
function subject(run: RunPlan): string {
  const { fileName, data, options, loss, race } = run;
  const source = [fileName, data?.bytes, data?.rows, data?.read.sheet];
  const problem = [options.target, options.weight, loss, lossParameters(run)];
  return JSON.stringify([source, problem, race?.id]);
}

export const comparable = computed<RunPlan[]>(() => {
  if (!focus.value) return [];
  const { id } = focus.value;
  const wanted = subject(focus.value);
  const finished = runs.value.filter((run) => subject(run) === wanted);
  return finished.some((run) => run.id === id) ? finished : [...finished, focus.value];
});

export const plotted = computed(() =>
  comparable.value.filter(
    (run, index, all) =>
      ticks.value.get(run.id) ?? (run.id === focus.value?.id || all.length - index <= MOST_PLOTTED),
  ),
);

export function setPlotted(run: RunPlan, shown: boolean): void {
  ticks.value = new Map(ticks.value).set(run.id, shown);
}

export function colourOf(run: RunPlan): number {
  return (run.number - 1) % MOST_PLOTTED;
}
