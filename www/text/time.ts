// Dates, which the package counts in seconds since 1970, and the amounts of time between them.

import type { ColumnInfo } from "tabfit";
import { figure } from "./format";

/** What a date column holds. */
export type Times = NonNullable<ColumnInfo["times"]>;

const DAY = 86_400;
const UNITS = [
  { name: "years", seconds: 365.25 * DAY },
  { name: "days", seconds: DAY },
  { name: "hours", seconds: 3600 },
  { name: "minutes", seconds: 60 },
];

const written = (seconds: number, parts: Intl.DateTimeFormatOptions) =>
  new Date(seconds * 1000).toLocaleString("en-GB", { ...parts, timeZone: "UTC" });

/** A value of a date column, with only the parts that the column has. */
export function moment(seconds: number, times: Times): string {
  const step = times === "days" || times === "yearless" ? DAY : 1;
  const rounded = Math.round(seconds / step) * step;
  if (times === "yearless") return written(rounded, { day: "numeric", month: "short" });
  const iso: string | null = new Date(rounded * 1000).toJSON();
  if (!iso) return "–";
  const [day = "", time = ""] = iso.replace(/(:00)?\.000Z$/, "").split("T");
  if (times === "days") return day;
  return times === "ofDay" ? time : `${day} ${time}${times === "zoned" ? " UTC" : ""}`;
}

/** The labels of an axis of dates, with the parts in which they differ. */
export function timeTicks(values: number[], times: Times): string[] {
  const all = (test: (date: Date) => boolean) => values.every((at) => test(new Date(at * 1000)));
  const year = times === "yearless" ? undefined : "numeric";
  const label = (parts: Intl.DateTimeFormatOptions) => values.map((at) => written(at, parts));
  if (times === "ofDay") return values.map((at) => moment(at, times));
  if (values.some((at) => at % DAY !== 0)) {
    const second = values.some((at) => at % 60 !== 0) ? "2-digit" : undefined;
    return label({ day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", second });
  }
  if (!all((date) => date.getUTCDate() === 1))
    return label({ year, month: "short", day: "numeric" });
  return label(
    year && all((date) => date.getUTCMonth() === 0) ? { year } : { year, month: "short" },
  );
}

/** The largest unit of which this amount of time has at least two. */
export function timeUnit(amount: number): { name: string; seconds: number } {
  const unit = UNITS.find(({ seconds }) => Math.abs(amount) >= 2 * seconds);
  return unit ?? { name: "seconds", seconds: 1 };
}

/** A value of a column, which has `times` if it holds dates. */
export function valueText(value: number, times?: Times): string {
  return times ? moment(value, times) : figure(value);
}

/** A difference between two such values. */
export function amountText(amount: number, times?: Times): string {
  if (!times) return figure(amount);
  const { name, seconds } = timeUnit(amount);
  return `${figure(Number((amount / seconds).toPrecision(3)))} ${name}`;
}

/** The seconds of a date or a time of day, as the package writes them. */
export function secondsIn(text: string): number {
  const whole = /^\d\d:/.test(text) ? `1970-01-01T${text}` : text;
  return Date.parse(whole.replace(/(T[^Z]+)$/, "$1Z")) / 1000;
}
