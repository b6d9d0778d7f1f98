import type { ColumnInfo, ColumnSummary } from "tabfit";
import { count, percent, ticks } from "../../text/format";
import { moment, type Times } from "../../text/time";

interface Props {
  column: ColumnInfo;
  summary: ColumnSummary | undefined;
  rows: number;
}

/** A column at a glance: a histogram of numbers or dates, or the most common values. */
export function Distribution({ column, summary, rows }: Props) {
  const { histogram, top = [], distinct } = summary ?? {};
  if (histogram) return <Histogram column={column} {...histogram} />;
  // Among nearly all different values, the most common ones say nothing.
  const common = top.slice(0, 2).filter(({ count }) => count / rows >= 0.005);
  const others = (distinct ?? 0) - common.length;
  return (
    <div class="distribution">
      {common.map(({ value, count }) => (
        <div key={value} class="share" style={{ "--share": `${(100 * count) / rows}%` }}>
          <span title={String(value)}>{String(value)}</span>
          <span>{percent(count / rows)}</span>
        </div>
      ))}
      {others > 0 && (
        <div>
          {common.length > 0 ? `and ${count(others)} more` : `${count(others)} different values`}
        </div>
      )}
    </div>
  );
}

/** Two dates have little room, so they show the first part in which they differ. */
function dateEnds(milliseconds: number[], times: Times): string[] {
  const whole = milliseconds.map((end) => moment(end / 1000, times));
  if (times === "ofDay" || times === "yearless") return whole;
  // In 2024-03-05 14:30: the year and month, the month and day, and the time.
  const parts = [
    [0, 7],
    [5, 10],
    [11, 16],
  ].map((span) => whole.map((text) => text.slice(...span)));
  return parts.find(([low, high]) => low !== high) ?? parts[0] ?? whole;
}

type HistogramProps = Pick<Props, "column"> & NonNullable<ColumnSummary["histogram"]>;

function Histogram({ column, edges, counts, max }: HistogramProps) {
  const ends = [edges[0] ?? 0, max];
  const [low, high] = column.times ? dateEnds(ends, column.times) : ticks(ends);
  const tallest = Math.max(...counts, 1);
  // A bin with any rows stays visible, so that outliers show.
  const bars = counts.map(
    (rows, bin) => `M${bin + 0.5} 1v${rows && -Math.max(rows / tallest, 0.04)}`,
  );
  return (
    <div class="distribution">
      <svg
        role="img"
        aria-label={`Distribution of ${column.name}, from ${low} to ${high}`}
        viewBox={`0 0 ${counts.length} 1`}
        preserveAspectRatio="none"
      >
        <path d={bars.join("")} />
      </svg>
      <div class="ends">
        <span>{low}</span>
        <span>{high}</span>
      </div>
    </div>
  );
}
