import type { Progress } from "tabfit";
import type { CurvePoint } from "../storage/shapes";

/** About as many points as a plot has room for. */
const MOST_POINTS = 300;

/** Thins a history. Each model that `auto` tried keeps its first and last points. */
export function thin(history: readonly Progress[]): CurvePoint[] {
  const starts = [...history.keys()].filter(
    (index) => index === 0 || history[index]?.trying !== history[index - 1]?.trying,
  );
  const steps = Math.ceil(MOST_POINTS / starts.length);
  return starts
    .flatMap((start, part) => spread(history.slice(start, starts[part + 1]), steps))
    .map(({ iteration, passes, seconds, objective, validation, trying }) => {
      return { iteration, passes, seconds, objective, validation, trying };
    });
}

/** Picks points closest together at the start, where a curve is steep. */
function spread(points: Progress[], steps: number): Progress[] {
  if (points.length <= steps) return points;
  const indices = Array.from({ length: steps + 1 }, (_, step) =>
    Math.round((points.length - 1) * (step / steps) ** 2),
  );
  return Array.from(new Set(indices), (index) => points[index] as Progress);
}
