// What is drawn of a series. All points here are in pixels.

import { stretches } from "../../state/curve";
import type { Point, Series } from "./series";

export const LETTER = { width: 6.5, height: 12 };

/** More dots than this are drawn small and faint. */
const CLOUD = 40;

type Style = Pick<Series, "colour" | "dash" | "mark">;

const unbroken = (points: Point[]) => stretches(points, (point) => point[2]);
const written = ([x, y]: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

export function Marks({ colour, dash, mark = "line", points }: Style & { points: Point[] }) {
  const parts = unbroken(points);
  const line = parts.map((part) => `M${part.map(written).join("L")}`).join("");
  const dots = mark === "line" ? parts.filter(({ length }) => length === 1).flat() : points;
  return (
    <g class={`colour-${colour}`}>
      {mark !== "dots" && <path class="line" d={line} stroke-dasharray={dash} />}
      {/* A line of no length with round ends is a dot. */}
      <path
        class={dots.length > CLOUD ? "dots cloud" : "dots"}
        d={dots.map((dot) => `M${written(dot)}h0`).join("")}
      />
    </g>
  );
}

export function Swatch({ colour, dash, mark }: Style) {
  const points = (mark === "dots" ? [12] : [1, 23]).map((x): Point => [x, 5]);
  return (
    <svg class="swatch" width={24} height={10} aria-hidden="true">
      <Marks colour={colour} dash={dash} points={points} />
    </svg>
  );
}

/** The tags at the ends of lines, and the names of the last tagged line's parts. */
export function Labels({ series }: { series: Series[] }) {
  const tagged = series.filter(({ tag, points }) => tag && points.length > 0);
  return (
    <>
      {unbroken(tagged.at(-1)?.points ?? []).map((part) => {
        const [[left], [right, y, name]] = [part[0], part.at(-1)] as [Point, Point];
        const fits = name && right - left > name.length * LETTER.width;
        return (
          fits && (
            <text key={left} x={right} y={y - 8} text-anchor="end">
              {name}
            </text>
          )
        );
      })}
      {apart(tagged).map(({ text, x, y }) => (
        <text key={text} class="end" x={x + 6} y={y} dy="0.35em">
          {text}
        </text>
      ))}
    </>
  );
}

/** Moves each tag up until it covers no other. */
function apart(series: Series[]) {
  const tags = series
    .map(({ tag = "", points }) => {
      const [x, y] = points.at(-1) as Point;
      return { text: tag, x, y };
    })
    .sort((a, b) => b.y - a.y);
  for (const [index, tag] of tags.entries()) {
    for (const lower of tags.slice(0, index)) {
      const { length } = (tag.x < lower.x ? tag : lower).text;
      const isBeside = Math.abs(tag.x - lower.x) > length * LETTER.width;
      if (!isBeside) tag.y = Math.min(tag.y, lower.y - LETTER.height);
    }
  }
  return tags;
}
