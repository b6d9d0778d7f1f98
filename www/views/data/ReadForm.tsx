import {
  type ColumnType,
  type DataFormat,
  type Dataset,
  optionSchema,
  type ReadSettings,
} from "tabfit";
import type { Problem } from "../../state/problem";
import { someOf } from "../../text/format";
import { OptionField } from "../common/OptionField";

interface Props {
  read: ReadSettings;
  /** The file, if it could be read. */
  dataset?: Dataset | undefined;
  onChange: (changes: ReadSettings) => void;
}

const valueIn = (options: object | undefined, name: string) =>
  (options as Record<string, unknown> | undefined)?.[name];

const OF_CELLS = ["decimal", "dateOrder", "missing"];
const OF_LAYOUT = ["header", "headerRows", "skipRows", "skipFooter"];
const TYPED = { title: "Missing values and more", options: OF_CELLS };
const SPARSE = { title: "Format and encoding", options: ["format", "encoding"] };

/** The options that bear on each format but CSV. */
const FORMS: Partial<Record<DataFormat, typeof TYPED>> = {
  vw: SPARSE,
  libsvm: SPARSE,
  xlsx: { title: "Sheet, header and more", options: ["sheet", ...OF_LAYOUT, ...OF_CELLS] },
  json: { ...TYPED, options: ["encoding", ...OF_CELLS] },
  parquet: TYPED,
  arrow: TYPED,
};

/** Every option of reading but the columns' types, which the preview sets. */
export function ReadForm({ read, dataset, onChange }: Props) {
  const [form, found] = [FORMS[dataset?.format ?? "csv"], dataset?.read];
  const isOffered = (name: string) =>
    form?.options.includes(name) ?? !(dataset && name === "sheet");
  const specs = optionSchema.read.filter(
    ({ name }) => name !== "types" && (isOffered(name) || name in read),
  );
  const undo = Object.fromEntries(Object.keys(read).map((name) => [name, undefined]));
  return (
    <details>
      <summary>{form?.title ?? "Separator, header, encoding and more"}</summary>
      <div class="fields">
        {specs.map((spec) => (
          <OptionField
            key={spec.name}
            spec={spec}
            columns={dataset?.sheets}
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
export function ReadRemedy({ problem, read, dataset, onChange }: Props & { problem: Problem }) {
  const spec = optionSchema.read.find(({ name }) => name === problem.option);
  if (!spec) return null;
  const offers = offersFor(problem, read, dataset?.read);
  if (offers.length === 0) {
    if (spec.name === "types") return null;
    const change = (value: unknown) => onChange({ [spec.name]: value });
    return (
      <OptionField
        spec={spec}
        columns={dataset?.sheets}
        value={valueIn(read, spec.name)}
        onChange={change}
      />
    );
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

/** The values of the option at fault that are worth a button. */
function offersFor(
  problem: Problem,
  read: ReadSettings,
  found?: ReadSettings,
): [text: string, value: unknown][] {
  const { code, option, columns = [] } = problem;
  switch (option) {
    case "encoding":
      return read.encoding ? [] : [["Read as Western European (windows-1252)", "windows-1252"]];
    case "skipRows":
      return found?.skipRows
        ? [
            ["That is right", found.skipRows],
            ["Start at the first line", 0],
          ]
        : [];
    case "skipFooter": {
      const leaveOut = (read.skipFooter ?? 0) + 1;
      if (code === "raggedRow") return [["Leave out the last row", leaveOut]];
      return [
        ["Leave out the last row", leaveOut],
        ["Keep every row", 0],
      ];
    }
    case "header":
      return [
        ["The first row holds names", true],
        ["The first row is data", false],
      ];
    case "dateOrder":
      return [
        ["The day comes first", "dmy"],
        ["The month comes first", "mdy"],
      ];
    case "decimal":
      return [
        ["Decimal point, as in 1,234.5", "."],
        ["Decimal comma, as in 1.234,5", ","],
      ];
    case "types": {
      const offer = (type: ColumnType, plural: string): [string, unknown] => [
        `Read ${someOf(columns.map((name) => `“${name}”`))} as ${plural}`,
        { ...read.types, ...Object.fromEntries(columns.map((name) => [name, type])) },
      ];
      if (code === "strayValues") return [offer("category", "categories")];
      if (code === "missingColumn") return [["Forget the types that I set", undefined]];
      if (code !== "ambiguous") return [];
      return [offer("number", "numbers"), offer("date", "dates"), offer("category", "categories")];
    }
    default:
      return [];
  }
}
