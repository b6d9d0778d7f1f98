import { useState } from "preact/hooks";
import { figure, tick } from "../../text/format";
import { useWidth } from "../common/hooks";
import { type Axis, fit, type Point, type Series } from "./series";

const MARGIN = { top: 12, right: 16, bottom: 42, left: 62 };
const LETTER = { width: 6.5, height: 12 };

/** More dots than this are drawn small and faint. */
const CLOUD = 40;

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
        {drawn.map((one) => (
          <Marks key={one.name} series={one} at={one.points.map(place)} />
        ))}
        {tagsOf(drawn, place).map(({ text, x, y }) => (
          <text key={text} class="end" x={x + 5} y={y} dy="0.35em">
            {text}
          </text>
        ))}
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

export function Swatch(style: Pick<Series, "colour" | "dash" | "mark">) {
  const at: Point[] =
    style.mark === "dots"
      ? [[12, 5]]
      : [
          [1, 5],
          [23, 5],
        ];
  return (
    <svg class="swatch" width={24} height={10} aria-hidden="true">
      <Marks series={{ ...style, mark: "line" }} at={at} />
    </svg>
  );
}

function Marks({ series, at }: { series: Omit<Series, "name" | "points">; at: Point[] }) {
  const { colour, dash, mark = "line" } = series;
  const places = at.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`);
  const joined = (index: number) =>
    index > 0 && index < at.length && at[index]?.[2] === at[index - 1]?.[2];
  const line = places.map((place, index) => `${joined(index) ? "L" : "M"}${place}`).join("");
  const dots = mark === "line" ? places.filter((_, n) => !joined(n) && !joined(n + 1)) : places;
  return (
    <g class={`colour-${colour}`}>
      {mark !== "dots" && <path class="line" d={line} stroke-dasharray={dash} />}
      {/* A line of no length with round ends is a dot. */}
      {dots.length > 0 && (
        <path class={dots.length > CLOUD ? "dots cloud" : "dots"} d={`M${dots.join("h0M")}h0`} />
      )}
    </g>
  );
}

/** The tags at the ends of the lines, each moved up until it covers no other. */
function tagsOf(all: Series[], place: (point: Point) => Point) {
  const tags = all
    .flatMap(({ tag, points }) => {
      const end = points.at(-1);
      return tag && end ? { text: tag, x: place(end)[0], y: place(end)[1] } : [];
    })
    .sort((a, b) => b.y - a.y);
  for (const [index, tag] of tags.entries()) {
    for (const lower of tags.slice(0, index)) {
      const length = (tag.x < lower.x ? tag : lower).text.length;
      const isBeside = Math.abs(tag.x - lower.x) > length * LETTER.width;
      if (!isBeside) tag.y = Math.min(tag.y, lower.y - LETTER.height);
    }
  }
  return tags;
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
