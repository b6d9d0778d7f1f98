import { useState } from "preact/hooks";
import { count } from "../../text/format";

/** A page of columns, and the controls to turn it or search, so that no table is too wide to draw. */
export function usePages<T extends { name: string }>(columns: readonly T[], size: number) {
  const [query, setQuery] = useState("");
  const [wanted, setWanted] = useState(0);
  const found = columns.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
  const start = wanted < found.length ? wanted : 0;
  const shown = found.slice(start, start + size);
  const end = start + shown.length;
  const pager = (columns.length > size || query) && (
    <div class="row pager">
      <input
        type="search"
        aria-label="Find a column"
        placeholder="Find a column"
        value={query}
        onInput={(event) => {
          setQuery(event.currentTarget.value);
          setWanted(0);
        }}
      />
      <span class="muted" aria-live="polite">
        {end > 0 ? `${count(start + 1)}–${count(end)} of ${count(found.length)}` : "None found"}
      </span>
      <button
        type="button"
        class="small"
        disabled={start === 0}
        onClick={() => setWanted(start - size)}
      >
        Previous
      </button>
      <button
        type="button"
        class="small"
        disabled={end >= found.length}
        onClick={() => setWanted(end)}
      >
        Next
      </button>
    </div>
  );
  return { shown, pager };
}
