import { optionSchema, type ReadSettings } from "tabfit";
import type { Problem } from "../../state/problem";
import { someOf } from "../../text/format";
import { optionLabel } from "../../text/words";
import { OptionField, valueName, valuesOf } from "../common/OptionField";

interface Props {
  read: ReadSettings;
  onChange: (changes: ReadSettings) => void;
}

const valueIn = (options: object | undefined, name: string) =>
  (options as Record<string, unknown> | undefined)?.[name];

/** Every option of reading but the columns' types, which the preview sets. */
export function ReadForm({ read, found, onChange }: Props & { found?: ReadSettings }) {
  const isTable = (found?.format ?? "csv") === "csv";
  const specs = optionSchema.read.filter(({ name }) =>
    isTable ? name !== "types" : name === "format" || name === "encoding" || name in read,
  );
  const undo = Object.fromEntries(Object.keys(read).map((name) => [name, undefined]));
  return (
    <details>
      <summary>Separator, header, encoding and more</summary>
      <div class="fields">
        {specs.map((spec) => (
          <OptionField
            key={spec.name}
            spec={spec}
            value={valueIn(read, spec.name)}
            found={spec.name in read ? undefined : valueIn(found, spec.name)}
            onChange={(value) => onChange({ [spec.name]: value })}
          />
        ))}
      </div>
      {Object.keys(read).length > 0 && (
        <button type="button" class="small" onClick={() => onChange(undo)}>
          Undo my corrections
        </button>
      )}
    </details>
  );
}

/** The one-click ways to settle an error or a warning about reading. */
export function ReadRemedy({ problem, read, onChange }: Props & { problem: Problem }) {
  const spec = optionSchema.read.find(({ name }) => name === problem.option);
  if (!spec) return null;
  const offers = offersFor(problem, read);
  if (offers.length === 0) {
    if (spec.name === "types") return null;
    const change = (value: unknown) => onChange({ [spec.name]: value });
    return <OptionField spec={spec} value={valueIn(read, spec.name)} onChange={change} />;
  }
  return (
    <>
      {offers.map(([text, value]) => (
        <button
          key={text}
          type="button"
          class="small"
          onClick={() => onChange({ [spec.name]: value })}
        >
          {text}
        </button>
      ))}
    </>
  );
}

function offersFor({ option, columns = [] }: Problem, read: ReadSettings): [string, unknown][] {
  switch (option) {
    case "encoding":
      return read.encoding ? [] : [["Read as Western European (windows-1252)", "windows-1252"]];
    case "skipFooter":
      return [
        ["Leave out the last row", (read.skipFooter ?? 0) + 1],
        ["Keep every row", 0],
      ];
    case "header":
      return [
        ["The first row holds names", true],
        ["The first row is data", false],
      ];
    case "types": {
      const types = Object.fromEntries(columns.map((name) => [name, "category"]));
      const text = `Read ${someOf(columns)} as categories`;
      return columns.length > 0 ? [[text, { ...read.types, ...types }]] : [];
    }
    default: {
      const spec = optionSchema.read.find(({ name }) => name === option);
      const values = (spec && valuesOf(spec)) ?? [];
      return values.map((value) => [`${optionLabel(option ?? "")}: ${valueName(value)}`, value]);
    }
  }
}
