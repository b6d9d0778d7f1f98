// Which runs share the convergence plot.

import { computed, signal } from "@preact/signals";
import { type RunPlan, runs, selected } from "./runs";
import { job } from "./training";

/** As many as there are colours. */
const MOST_PLOTTED = 7;

/** The run that the plot is about: the one in training, or else the selected one. */
export const focus = computed<RunPlan | undefined>(() => job.value?.live ?? selected.value);

/** The user's own ticks, by run. */
const ticks = signal<ReadonlyMap<string, boolean>>(new Map());

/** Losses compare only on the same data, target and loss; a race keeps to itself. */
function subject({ fileName, data, options, loss, race }: RunPlan): string {
  return JSON.stringify([fileName, data?.bytes, data?.rows, options.target, loss, race?.id]);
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
