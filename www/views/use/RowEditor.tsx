import type { Model } from "tabfit";
import { cellText } from "../../text/format";
import { Field, Select } from "../common/controls";
import { usePages } from "../common/Pager";

const FIELDS_A_PAGE = 16;

/** With more categories than this, one is typed and not picked from a list. */
const MOST_CHOICES = 200;

type Row = Record<string, unknown>;

interface Props {
  columns: Model["columns"];
  row: Row;
  onChange: (row: Row) => void;
}

export function RowEditor({ columns, row, onChange }: Props) {
  const { shown, pager } = usePages(columns, FIELDS_A_PAGE);
  return (
    <>
      {pager}
      <div class="fields">
        {shown.map(({ name, type, categories }) => {
          const value = cellText(row[name]);
          const change = (text: string) => onChange({ ...row, [name]: text === "" ? null : text });
          const listed = categories && categories.length <= MOST_CHOICES;
          return (
            <Field key={name} label={name} wide={type === "text"}>
              {(attributes) =>
                listed ? (
                  <Select
                    {...attributes}
                    value={value}
                    choices={[...new Set(["", ...categories.map(String), value])].map((item) => ({
                      value: item,
                      text: item || "missing",
                    }))}
                    onChange={change}
                  />
                ) : (
                  <input
                    {...attributes}
                    type="text"
                    autocomplete="off"
                    placeholder="missing"
                    value={value}
                    onInput={(event) => change(event.currentTarget.value)}
                  />
                )
              }
            </Field>
          );
        })}
      </div>
    </>
  );
}

export function LineEditor({ line, onChange }: { line: string; onChange: (line: string) => void }) {
  return (
    <Field label="One line" hint="Written as in the data file. Its label plays no part.">
      {(attributes) => (
        <textarea
          {...attributes}
          rows={7}
          spellcheck={false}
          value={line}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}
