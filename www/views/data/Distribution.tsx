import type { ColumnInfo, ColumnSummary } from "tabfit";
import { cellText, count, percent, tick } from "../../text/format";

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

type HistogramProps = Pick<Props, "column"> & NonNullable<ColumnSummary["histogram"]>;

function Histogram({ column, edges, counts, max }: HistogramProps) {
  const write = (edge = 0) =>
    column.type === "date" ? cellText(new Date(edge)).slice(0, 7) : tick(edge);
  const [low, high] = [write(edges[0]), write(max)];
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
