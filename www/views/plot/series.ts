import { type ScaleContinuousNumeric, scaleLinear, scaleLog } from "d3-scale";

/** A line is broken where the part changes. */
export type Point = readonly [x: number, y: number, part?: string];
export type Scale = ScaleContinuousNumeric<number, number>;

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
  if (axis.log) {
    const scale: Scale = scaleLog(domain, range).nice();
    const [low = 0, high = 0] = scale.domain().map((end) => Math.round(Math.log10(end)));
    const stride = Math.ceil((high - low) / wanted);
    const length = Math.floor((high - low) / stride) + 1;
    return {
      scale,
      ticks: Array.from({ length }, (_, step) => Number(`1e${high - step * stride}`)),
    };
  }
  const scale: Scale = scaleLinear(domain, range).nice(wanted);
  return { scale, ticks: scale.ticks(wanted).filter((at) => !axis.whole || Number.isInteger(at)) };
}

export function span(values: number[], log = false): [number, number] {
  if (values.length === 0) return log ? [0.1, 1] : [0, 1];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (low < high) return [low, high];
  const margin = Math.abs(low) / 10 || 1;
  return [low - margin, high + margin];
}
