// Numbers and values as the page writes them.

const formatter = (options: Intl.NumberFormatOptions) =>
  new Intl.NumberFormat("en", options).format;

export const count = formatter({ maximumFractionDigits: 0 });
/** Enough digits to tell apart solvers that have nearly reached one minimum. */
export const precise = formatter({ minimumSignificantDigits: 7, maximumSignificantDigits: 7 });
const fourDigits = formatter({ maximumSignificantDigits: 4 });
const threeDigits = formatter({ maximumSignificantDigits: 3 });
const compact = formatter({ notation: "compact", maximumSignificantDigits: 4 });

/** A share nearer than this to none or to all is written as a bound. */
const LEAST_SHARE = 1e-6;

/** One decimal, and more near the ends, so that only none reads 0% and only all 100%. */
export function percent(share: number, minimumFractionDigits = 0): string {
  const rest = Math.min(share, 1 - share);
  if (rest > 0 && rest < LEAST_SHARE / 2)
    return share < 0.5 ? `<${percent(LEAST_SHARE)}` : `>${percent(1 - LEAST_SHARE)}`;
  const wanted = rest > 0 && rest < 0.01 ? -1 - Math.floor(Math.log10(rest)) : 1;
  const maximumFractionDigits = Math.min(wanted, 4);
  return formatter({ style: "percent", minimumFractionDigits, maximumFractionDigits })(share);
}

/** Always with a decimal, so that a column of them lines up. */
export const alignedPercent = (share: number) => percent(share, 1);

/** A score whose best is 1: three decimals, or as many as tell it from 1. */
export function outOfOne(score: number): string {
  const decimals = score < 1 ? Math.max(3, Math.ceil(-Math.log10(1 - score))) : 3;
  return decimals > 6 ? ">0.999999" : (Math.abs(score) < 5e-4 ? 0 : score).toFixed(decimals);
}

/** A threshold, with three significant digits of its distance from 0 or from 1. */
export function chance(value: number): string {
  const rest = Math.min(value, 1 - value);
  const decimals = rest > 0 ? 2 - Math.floor(Math.log10(rest)) : 0;
  return formatter({ maximumFractionDigits: Math.min(decimals, 20) })(value);
}

/** Four significant digits, or all those of the whole part. */
export function figure(value: number | null | undefined): string {
  if (value == null || Number.isNaN(value)) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(2);
  return size >= 1000 ? count(value) : fourDigits(value);
}

export function signed(value: number, write: (size: number) => string = figure): string {
  return `${value < 0 ? "−" : "+"}${write(Math.abs(value))}`;
}

/** Writes numbers of one unit with the decimals that give the largest four digits. */
export function signedBeside(largest: number): (value: number) => string {
  const decimals = Math.max(0, 3 - Math.floor(Math.log10(Math.abs(largest))));
  if (decimals > 6) return signed;
  const write = formatter({ minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  return (value) => signed(value, write);
}

/** Short enough for an axis. */
export function tick(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e15))
    return Number(value.toPrecision(3)).toExponential();
  return size >= 1e4 ? compact(value) : fourDigits(value);
}

/** The labels of one axis: short, unless they need more digits to be true to its span. */
export function ticks(values: number[]): string[] {
  const slack = (Math.max(...values) - Math.min(...values)) / 1000;
  const isTrue = (digits: number) =>
    values.every((value) => Math.abs(Number(value.toPrecision(digits)) - value) <= slack);
  if (slack === 0 || isTrue(3)) return values.map(tick);
  let digits = 4;
  while (digits < 17 && !isTrue(digits)) digits++;
  return values.map(formatter({ maximumSignificantDigits: digits }));
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${count(seconds * 1000)} ms` : `${threeDigits(seconds)} s`;
}

export function fileSize(bytes: number): string {
  if (bytes < 1e3) return plural(bytes, "byte");
  if (bytes < 1e6) return `${threeDigits(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${threeDigits(bytes / 1e6)} MB` : `${threeDigits(bytes / 1e9)} GB`;
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The first few items, and how many more there are. */
export function someOf(items: readonly unknown[], most = 4): string {
  const shown = items.slice(0, items.length > most ? most - 1 : most).map(String);
  if (shown.length < items.length) shown.push(`${count(items.length - shown.length)} more`);
  return new Intl.ListFormat("en-GB").format(shown);
}

/** A value of a preview, as a file would hold it. */
export function cellText(value: unknown): string {
  if (value instanceof Date) return value.toISOString().replace(/(T00:00:00)?\.000Z$/, "");
  return value == null ? "" : String(value);
}

export function withoutExtension(fileName: string): string {
  return fileName.replace(/(\.\w+)?(\.gz)?$/, "");
}
