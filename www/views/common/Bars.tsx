interface Props {
  label: string;
  items: { name: string; value: number }[];
  write: (value: number) => string;
  /** The value that fills a bar. By default, the largest. */
  full?: number;
  /** Whether bars run both ways from the middle. */
  signed?: boolean;
}

/** A bar chart that is also a table. */
export function Bars({ label, items, write, full, signed }: Props) {
  const longest = full ?? Math.max(...items.map(({ value }) => Math.abs(value)), Number.MIN_VALUE);
  const width = (value: number) => `${(Math.abs(value) / longest) * (signed ? 50 : 100)}%`;
  const letters = Math.max(...items.map(({ name }) => name.length), 8);
  return (
    <table
      class={signed ? "bars signed" : "bars"}
      aria-label={label}
      style={{ "--letters": letters }}
    >
      <tbody>
        {items.map(({ name, value }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td class="track">
              <div class={value < 0 ? "negative" : "positive"} style={{ width: width(value) }} />
            </td>
            <td>{write(value)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
