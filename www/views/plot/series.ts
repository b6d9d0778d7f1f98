import { scaleLinear, scaleLog, scaleUtc } from "d3-scale";
import { figure, percent, ticks } from "../../text/format";
import { moment, type Times, timeTicks } from "../../text/time";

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

/** A line to compare with. */
export function guide(name: string, ...points: Point[]): Series {
  return { name, colour: "guide", dash: "4 5", points };
}

export interface Axis {
  label: string;
  log?: boolean;
  /** By default, what the points span. */
  domain?: [number, number];
  whole?: boolean;
  /** Values are shares, written as percentages. */
  shares?: boolean;
  /** Values are dates of this sort. */
  times?: Times;
}

/** A scale for the values over a range of pixels, and ticks about `spacing` pixels apart. */
export function fit(axis: Axis, values: number[], range: [number, number], spacing: number) {
  const wanted = Math.max(2, Math.abs(range[1] - range[0]) / spacing);
  const { scale, marks } = scaled(axis, axis.domain ?? span(values, axis.log), range, wanted);
  const texts = labels(axis, marks);
  return { scale, ticks: marks.map((at, index) => ({ at, text: texts[index] ?? "" })) };
}

function scaled(axis: Axis, domain: [number, number], range: [number, number], wanted: number) {
  if (axis.log) return { scale: scaleLog(domain, range), marks: logTicks(domain, wanted) };
  const scale = scaleLinear(domain, range);
  if (axis.times) {
    const calendar = scaleUtc().domain(domain.map((seconds) => seconds * 1000));
    // The calendar's steps are far apart, and one date alone gives no scale.
    const dates = [1, 2, 4]
      .map((more) => calendar.ticks(more * wanted))
      .find(({ length }) => length > 1);
    return { scale, marks: (dates ?? []).map((date) => date.getTime() / 1000) };
  }
  const marks = scale.nice(wanted).ticks(wanted);
  return { scale, marks: marks.filter((at) => !axis.whole || Number.isInteger(at)) };
}

function labels({ times, shares }: Axis, marks: number[]): string[] {
  if (times) return timeTicks(marks, times);
  return shares ? ticks(marks.map((at) => 100 * at)).map((text) => `${text}%`) : ticks(marks);
}

/** One value, as the pointer reads it off an axis. */
export function reading({ label, times, shares }: Axis, value: number): string {
  return `${label}: ${times ? moment(value, times) : shares ? percent(value) : figure(value)}`;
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
