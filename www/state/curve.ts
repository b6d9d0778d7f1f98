import type { Progress } from "tabfit";
import type { CurvePoint } from "../storage/shapes";

/** About as many points as a plot has room for. */
const MOST_POINTS = 300;

/** Thins a history, most at its end, where a curve is flat. The first and last points stay. */
export function thin(history: readonly Progress[]): CurvePoint[] {
  const last = history.length - 1;
  const kept =
    history.length <= MOST_POINTS
      ? history.keys()
      : new Set(
          Array.from({ length: MOST_POINTS + 1 }, (_, step) =>
            Math.round(last * (step / MOST_POINTS) ** 2),
          ),
        );
  return Array.from(kept, (index) => {
    const { iteration, passes, seconds, objective, validation } = history[index] as Progress;
    return { iteration, passes, seconds, objective, validation };
  });
}
