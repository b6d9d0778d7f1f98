import { cellText } from "../../text/format";
import { Scroller } from "./Scroller";

/** A few rows of data, to look at only. */
export function Sheet({
  label,
  columns,
  rows,
}: {
  label: string;
  columns: string[];
  rows: unknown[][];
}) {
  return (
    <Scroller label={label}>
      <table class="sheet plain">
        <thead>
          <tr>
            {columns.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map((name, column) => (
                <Cell key={name} value={row[column]} />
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
