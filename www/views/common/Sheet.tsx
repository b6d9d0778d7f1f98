import type { ComponentChildren } from "preact";
import { cellText } from "../../text/format";
import { Scroller } from "./Scroller";

interface Props {
  label: string;
  columns: string[];
  rows: unknown[][];
  /** How many of the first columns stand out. */
  marked?: number;
  /** What to show under each column's name. */
  profiles?: ComponentChildren[];
}

/** A few rows of data, to look at only. */
export function Sheet({ label, columns, rows, marked = 0, profiles }: Props) {
  const kindOf = (column: number) => (column < marked ? "marked" : undefined);
  return (
    <Scroller label={label}>
      <table class="sheet plain">
        <thead>
          <tr>
            {columns.map((name, column) => (
              <th key={column} scope="col" class={kindOf(column)}>
                {name}
              </th>
            ))}
          </tr>
          {profiles && (
            <tr class="profile">
              {profiles.map((profile, column) => (
                <td key={column}>{profile}</td>
              ))}
            </tr>
          )}
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map((_, column) => (
                <Cell key={column} value={row[column]} kind={kindOf(column)} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

export function Cell({ value, kind }: { value: unknown; kind?: string }) {
  const text = cellText(value);
  return (
    <td class={kind} title={text}>
      {value == null ? <i class="muted">missing</i> : text}
    </td>
  );
}
