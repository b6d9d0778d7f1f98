import { useState } from "preact/hooks";
import { figure, tick } from "../../text/format";
import { useWidth } from "../common/hooks";
import { Labels, LETTER, Marks, Swatch } from "./Marks";
import { type Axis, fit, type Point, type Series } from "./series";

const MARGIN = { top: 12, right: 16, bottom: 42, left: 62 };

interface Props {
  name: string;
  x: Axis;
  y: Axis;
  series: Series[];
  height?: number;
}

export function Plot({ name, x, y, series, height = 260 }: Props) {
  const [frame, width] = useWidth<HTMLElement>();
  const [pointer, setPointer] = useState<Point | undefined>(undefined);
  const tagRoom = LETTER.width * Math.max(0, ...series.map(({ tag = "" }) => tag.length));
  const box = {
    left: MARGIN.left,
    right: Math.max(width - MARGIN.right - tagRoom, MARGIN.left + 1),
    top: MARGIN.top,
    bottom: height - MARGIN.bottom,
  };
  const fits = (value: number, axis: Axis) => Number.isFinite(value) && (!axis.log || value > 0);
  const drawn = series.map((one) => ({
    ...one,
    points: one.points.filter((point) => fits(point[0], x) && fits(point[1], y)),
  }));
  const all = drawn.flatMap(({ points }) => points);
  const across = fit(
    x,
    all.map((point) => point[0]),
    [box.left, box.right],
    90,
  );
  const up = fit(
    y,
    all.map((point) => point[1]),
    [box.bottom, box.top],
    48,
  );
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
        onPointerMove={(event) => {
          const { left, top } = event.currentTarget.getBoundingClientRect();
          setPointer([event.clientX - left, event.clientY - top]);
        }}
        onPointerLeave={() => setPointer(undefined)}
      >
        {up.ticks.map((at) => (
          <g key={at} transform={`translate(0 ${up.scale(at)})`}>
            <line class="grid" x1={box.left} x2={box.right} />
            <text x={box.left - 8} dy="0.35em" text-anchor="end">
              {tick(at)}
            </text>
          </g>
        ))}
        {across.ticks.map((at) => (
          <g key={at} transform={`translate(${across.scale(at)} ${box.bottom})`}>
            <line class="axis" y2={4} />
            <text y={18} text-anchor="middle">
              {tick(at)}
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
          <span>{`${x.label}: ${figure(near.point[0])}`}</span>
          <span>{`${y.label}: ${figure(near.point[1])}`}</span>
        </div>
      )}
      <figcaption>
        {series.map((one) => (
          <span key={one.name}>
            <Swatch {...one} /> {one.name}
          </span>
        ))}
      </figcaption>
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
