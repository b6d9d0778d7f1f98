import { useState } from "preact/hooks";
import { useWidth } from "../common/hooks";
import { Labels, LETTER, Marks, Swatch } from "./Marks";
import { type Axis, fit, type Point, reading, type Series } from "./series";

const MARGIN = { top: 12, right: 16, bottom: 42, left: 62 };
/** What the title of the upright axis needs beside its ticks. */
const TITLE_ROOM = 30;

interface Props {
  name: string;
  x: Axis;
  y: Axis;
  series: Series[];
  height?: number;
  /** Whether the series are named under the plot. */
  legend?: boolean;
}

const room = (texts: string[]) => LETTER.width * Math.max(0, ...texts.map(({ length }) => length));

export function Plot({ name, x, y, series, height = 260, legend = true }: Props) {
  const [frame, width] = useWidth<HTMLElement>();
  const [pointer, setPointer] = useState<Point | undefined>(undefined);
  const fits = (value: number, axis: Axis) => Number.isFinite(value) && (!axis.log || value > 0);
  const drawn = series.map((one) => ({
    ...one,
    points: one.points.filter((point) => fits(point[0], x) && fits(point[1], y)),
  }));
  const all = drawn.flatMap(({ points }) => points);
  const [xs, ys] = [all.map((point) => point[0]), all.map((point) => point[1])];
  const bottom = height - MARGIN.bottom;
  const up = fit(y, ys, [bottom, MARGIN.top], 48);
  const left = Math.max(MARGIN.left, TITLE_ROOM + room(up.ticks.map(({ text }) => text)));
  const tagRoom = room(series.map(({ tag = "" }) => tag));
  const right = Math.max(width - MARGIN.right - tagRoom, left + 1);
  const box = { left, right, top: MARGIN.top, bottom };
  const across = fit(x, xs, [left, right], 90);
  // Long labels would run into each other, and the last one off the edge.
  const labelRoom = room(across.ticks.map(({ text }) => text));
  const [first, second] = across.ticks.map(({ at }) => across.scale(at));
  const stride =
    Math.ceil((1.25 * labelRoom + LETTER.width) / ((second ?? width) - (first ?? 0))) || 1;
  const shift = (at: number) => Math.min(0, width - across.scale(at) - labelRoom / 2);
  const place = (point: Point): Point => [across.scale(point[0]), up.scale(point[1]), point[2]];
  const placed = drawn.map((one) => ({ ...one, points: one.points.map(place) }));
  const near = pointer && nearest(drawn, place, pointer);
  return (
    <figure class="plot" ref={frame}>
      <svg
        role="img"
        aria-label={name}
        width="100%"
        height={height}
        viewBox={`0 0 ${width} ${height}`}
        onPointerMove={(event) => {
          const { left, top } = event.currentTarget.getBoundingClientRect();
          setPointer([event.clientX - left, event.clientY - top]);
        }}
        onPointerLeave={() => setPointer(undefined)}
      >
        {up.ticks.map(({ at, text }) => (
          <g key={at} transform={`translate(0 ${up.scale(at)})`}>
            <line class="grid" x1={box.left} x2={box.right} />
            <text x={box.left - 8} dy="0.35em" text-anchor="end">
              {text}
            </text>
          </g>
        ))}
        {across.ticks.map(({ at, text }, index) => (
          <g key={at} transform={`translate(${across.scale(at)} ${box.bottom})`}>
            <line class="axis" y2={4} />
            <text x={shift(at)} y={18} text-anchor="middle">
              {index % stride === 0 && text}
            </text>
          </g>
        ))}
        <line class="axis" x1={box.left} x2={box.right} y1={box.bottom} y2={box.bottom} />
        <text class="label" x={(box.left + box.right) / 2} y={height - 5}>
          {x.label}
        </text>
        <text class="label" transform={`translate(11 ${(box.top + box.bottom) / 2}) rotate(-90)`}>
          {y.label}
        </text>
        {placed.map((one) => (
          <Marks key={one.name} {...one} />
        ))}
        <Labels series={placed} />
        {near && (
          <circle
            class={`cursor colour-${near.series.colour}`}
            cx={near.at[0]}
            cy={near.at[1]}
            r={5}
          />
        )}
      </svg>
      {near && (
        <div class={near.at[0] > width / 2 ? "readout left" : "readout right"}>
          <strong>{near.series.name}</strong>
          {near.point[2] && <span>{near.point[2]}</span>}
          <span>{reading(x, near.point[0])}</span>
          <span>{reading(y, near.point[1])}</span>
        </div>
      )}
      {legend && (
        <figcaption>
          {series.map((one) => (
            <span key={one.name}>
              <Swatch {...one} /> {one.name}
            </span>
          ))}
        </figcaption>
      )}
    </figure>
  );
}

function nearest(all: Series[], place: (point: Point) => Point, pointer: Point) {
  let best: { series: Series; point: Point; at: Point } | undefined;
  let shortest = 40;
  for (const series of all.filter(({ colour }) => colour !== "guide")) {
    for (const point of series.points) {
      const at = place(point);
      const distance = Math.hypot(at[0] - pointer[0], at[1] - pointer[1]);
      if (distance < shortest) [best, shortest] = [{ series, point, at }, distance];
    }
  }
  return best;
}
