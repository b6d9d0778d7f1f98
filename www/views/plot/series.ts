import { scaleLinear, scaleLog } from "d3-scale";

/** A line is broken where the part changes. */
export type Point = readonly [x: number, y: number, part?: string];

export interface Series {
  name: string;
  points: Point[];
  /** One of the palette's colours, or the grey of a line to compare with. */
  colour: number | "guide";
  /** An SVG dash pattern. */
  dash?: string;
  mark?: "line" | "dots" | "both";
  /** Written at the line's end, so that nobody needs its colour to know it. */
  tag?: string;
}

export interface Axis {
  label: string;
  log?: boolean;
  /** By default, what the points span. */
  domain?: [number, number];
  whole?: boolean;
}

/** A scale for the values over a range of pixels, and ticks about `spacing` pixels apart. */
export function fit(axis: Axis, values: number[], range: [number, number], spacing: number) {
  const wanted = Math.max(2, Math.abs(range[1] - range[0]) / spacing);
  const domain = axis.domain ?? span(values, axis.log);
  if (axis.log) return { scale: scaleLog(domain, range), ticks: logTicks(domain, wanted) };
  const scale = scaleLinear(domain, range).nice(wanted);
  return { scale, ticks: scale.ticks(wanted).filter((at) => !axis.whole || Number.isInteger(at)) };
}

/** Powers of ten; on a short axis also 2 and 5 times them, and on a very short one even steps. */
function logTicks([least, most]: [number, number], wanted: number): number[] {
  const decades = Math.log10(most / least);
  if (decades < 1) return scaleLinear([least, most], [0, 1]).ticks(wanted);
  const lowest = Math.floor(Math.log10(least));
  const stride = Math.ceil(decades / wanted);
  const digits = 3 * decades <= 1.5 * wanted ? [1, 2, 5] : [1];
  return Array.from({ length: decades + 2 }, (_, step) => lowest + step)
    .filter((power) => power % stride === 0)
    .flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)))
    .filter((at) => at >= least && at <= most);
}

export function span(values: number[], log = false): [number, number] {
  if (values.length === 0) return log ? [0.1, 1] : [0, 1];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (low < high) return [low, high];
  const margin = Math.abs(low) / 10 || 1;
  return [low - margin, high + margin];
}
