import { useState } from "preact/hooks";
import { colourOf, focus, lossParameters, plotted } from "../../state/comparison";
import type { RunPlan } from "../../state/runs";
import type { CurvePoint } from "../../storage/shapes";
import { figure } from "../../text/format";
import { runName } from "../../text/words";
import { Checkbox, Switch } from "../common/controls";
import { Plot } from "../plot/Plot";
import type { Point, Series } from "../plot/series";

const CLOCKS = { iteration: "Iterations", passes: "Passes", seconds: "Seconds" };
const MEASURES = { loss: "Loss", distance: "Distance from best" };
type Clock = keyof typeof CLOCKS;
type View = { clock: Clock; measure: keyof typeof MEASURES; log?: boolean };

/** Nearer to the best than this share of it is rounding, and is drawn at this height. */
const DISTANCE_FLOOR = 1e-10;
/** Losses that fall by more than this factor open on a log scale. */
const STEEP = 100;
const DASHES = [undefined, "8 4", "1 5", "10 4 1 4"];

const choices = <T extends string>(names: Record<T, string>) =>
  Object.entries<string>(names).map(([value, text]) => ({ value: value as T, text }));

export function Curves() {
  const race = focus.value?.race;
  // Each race opens on the view that suits it; single runs share one.
  const [views, setViews] = useState<Record<string, View>>({});
  const key = race?.id ?? "runs";
  const view = views[key] ?? {
    clock: race ? "seconds" : "iteration",
    measure: race && race.kind !== "trees" ? "distance" : "loss",
  };
  const change = (changes: Partial<View>) => setViews({ ...views, [key]: { ...view, ...changes } });
  const { clock, measure } = view;
  const runs = plotted.value;
  const objectives = runs.flatMap(({ curve }) => curve.map(({ objective }) => objective));
  const best = Math.min(...objectives);
  const log = best > 0 && (view.log ?? Math.max(...objectives) > STEEP * best);
  const x = {
    label: clock === "passes" ? "Passes over the data" : CLOCKS[clock],
    whole: clock === "iteration",
    // Solvers differ in speed by orders of magnitude.
    log: measure === "distance",
  };
  const against = `against ${x.label.toLowerCase()}`;
  return (
    <>
      <div class="row views">
        <Switch
          label="Show"
          value={measure}
          choices={choices(MEASURES)}
          onChange={(measure) => change({ measure })}
        />
        {measure === "loss" && best > 0 && (
          <Checkbox checked={log} onChange={(log) => change({ log })}>
            Log scale
          </Checkbox>
        )}
        <Switch
          label="Against"
          value={clock}
          choices={choices(CLOCKS)}
          onChange={(clock) => change({ clock })}
        />
      </div>
      {measure === "loss" ? (
        <Plot
          name={`Training and validation loss ${against}`}
          x={x}
          y={{ label: `Loss (${focus.value && lossName(focus.value)})`, log }}
          series={runs.flatMap((run) => losses(run, clock))}
          height={300}
        />
      ) : (
        <Plot
          name={`Distance from the best objective ${against}, on log scales`}
          x={x}
          y={{ label: "Relative distance from best", log: true }}
          series={runs.map((run) => distance(run, clock, best))}
          height={300}
        />
      )}
      {runs.some(({ curve }) => curve[0]?.trying) && (
        <p class="hint">Each stretch is one model that auto tries. The last dots are the result.</p>
      )}
      {measure === "distance" && Number.isFinite(best) && (
        <p class="hint">
          The best objective on the plot is {figure(best)}. Lower and further left is better; a line
          that reaches {DISTANCE_FLOOR} has reached the best.
        </p>
      )}
    </>
  );
}

function lossName(run: RunPlan): string {
  return [run.loss, ...lossParameters(run).flatMap(([, value]) => value ?? [])].join(" ");
}

function trace(run: RunPlan, clock: Clock, height: (point: CurvePoint) => number | undefined) {
  const points = run.curve.map((at): Point => [at[clock], height(at) ?? Number.NaN, at.trying]);
  const { selector, algorithm } = run.options;
  const tag = run.race?.kind === "selectors" ? selector : run.race ? algorithm : `#${run.number}`;
  return { points, colour: colourOf(run), tag };
}

function losses(run: RunPlan, clock: Clock): Series[] {
  const training = {
    name: `${runName(run)}, training`,
    ...trace(run, clock, (at) => at.objective),
  };
  if (run.curve.every((point) => point.validation == null)) return [training];
  return [
    { ...training, dash: "4 5", tag: undefined },
    { name: `${runName(run)}, validation`, ...trace(run, clock, (at) => at.validation) },
  ];
}

function distance(run: RunPlan, clock: Clock, best: number): Series {
  const gap = ({ objective }: CurvePoint) =>
    Math.max((objective - best) / (Math.abs(best) || 1), DISTANCE_FLOOR);
  return {
    name: runName(run),
    dash: DASHES[run.number % DASHES.length],
    ...trace(run, clock, gap),
  };
}
