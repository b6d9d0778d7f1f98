import type { Progress } from "tabfit";
import type { CurvePoint } from "../storage/shapes";

/** About as many points as a plot has room for. */
const MOST_POINTS = 300;

/** Thins a history. Each model that `auto` tried keeps its first and last points. */
export function thin(history: readonly Progress[]): CurvePoint[] {
  const parts = stretches(history, ({ trying }) => trying);
  return parts
    .flatMap((part) => spread(part, Math.ceil(MOST_POINTS / parts.length)))
    .map(({ iteration, passes, seconds, objective, validation, trying }) => {
      return { iteration, passes, seconds, objective, validation, trying };
    });
}

/** Cuts a list wherever `partOf` changes. */
export function stretches<T>(items: readonly T[], partOf: (item: T) => unknown): T[][] {
  const parts = items.map(partOf);
  const starts = [...parts.keys()].filter((at) => at === 0 || parts[at] !== parts[at - 1]);
  return starts.map((start, index) => items.slice(start, starts[index + 1]));
}

/** Picks points closest together at the start, where a curve is steep. */
function spread(points: Progress[], steps: number): Progress[] {
  if (points.length <= steps) return points;
  const indices = Array.from({ length: steps + 1 }, (_, step) =>
    Math.round((points.length - 1) * (step / steps) ** 2),
  );
  return Array.from(new Set(indices), (index) => points[index] as Progress);
}
