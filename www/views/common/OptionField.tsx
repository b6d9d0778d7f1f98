// The control for one option, made from its entry in the package's schema.

import { type OptionSpec, optionSchema } from "tabfit";
import { optionLabel, VALUE_NAMES } from "../../text/words";
import { Field, Select, TextInput } from "./controls";

/** Options that take any string, but nearly always one of these. */
const USUAL_VALUES: Record<string, string[]> = {
  delimiter: [",", ";", "\t", "|", " "],
  encoding: [
    ...["utf-8", "windows-1252", "utf-16le", "utf-16be", "windows-1250", "windows-1251"],
    ...["windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257"],
    ...["iso-8859-2", "iso-8859-15", "macintosh", "shift_jis", "gb18030", "big5", "euc-kr"],
  ],
};

interface Props {
  spec: OptionSpec;
  /** Undefined while the option is left to its default. */
  value: unknown;
  onChange: (value: unknown) => void;
  /** The value that was worked out from the data. */
  found?: unknown;
  /** The columns to choose from, or the sheets. Without them, a name is typed. */
  columns?: string[] | undefined;
}

export function OptionField({ spec, value, onChange, found, columns }: Props) {
  const values = valuesOf(spec, columns);
  const unset =
    spec.type === "column" && !optionSchema.read.includes(spec) ? "None" : defaultText(spec, found);
  const chosen = spec.type === "choice" && spec.choices.find((choice) => choice.value === value);
  const hint = spec.type === "countOrFalse" ? `${spec.description} So does 0.` : spec.description;
  return (
    <Field label={optionLabel(spec.name)} hint={chosen ? chosen.description : hint}>
      {(attributes) =>
        values ? (
          <Select
            {...attributes}
            name={spec.name}
            value={value === undefined ? "" : keyOf(spec, value)}
            choices={[
              { value: "", text: unset },
              ...values.map((item) => ({ value: keyOf(spec, item), text: textOf(spec, item) })),
            ]}
            onChange={(text) => onChange(values.find((item) => keyOf(spec, item) === text))}
          />
        ) : (
          <TextInput
            {...attributes}
            name={spec.name}
            placeholder={unset}
            value={Array.isArray(value) ? value.join(", ") : String(value ?? "")}
            onChange={(text) => onChange(parse(spec, text.trim()))}
          />
        )
      }
    </Field>
  );
}

/** The values to choose from, where there is a list of them. */
function valuesOf(spec: OptionSpec, columns?: string[]): unknown[] | undefined {
  if (spec.type === "column") return columns;
  if (spec.type === "columnOrFalse") return [false, ...(columns ?? [])];
  if (spec.type === "boolean") return [true, false];
  return spec.type === "choice" ? spec.choices.map(({ value }) => value) : USUAL_VALUES[spec.name];
}

/** Reading trims the names of columns, so none can be mistaken for a key that starts with a space. */
function keyOf(spec: OptionSpec, value: unknown): string {
  return spec.type === "columnOrFalse" && value === false ? " false" : String(value);
}

function textOf(spec: OptionSpec, value: unknown): string {
  if (!spec.type.startsWith("column")) return valueName(value);
  return value === false ? "None" : String(value);
}

function valueName(value: unknown): string {
  return VALUE_NAMES[String(value)] ?? String(value);
}

function defaultText(spec: OptionSpec, found: unknown): string {
  if (found !== undefined && !Array.isArray(found)) return `${valueName(found)} (found)`;
  if (spec.default !== undefined) return `${valueName(spec.default)} (default)`;
  return optionSchema.read.includes(spec) || spec.type === "columnOrFalse"
    ? "Automatic"
    : "Default";
}

/** Text that is no number is passed on as it is, so that the package's error can name it. */
function parse(spec: OptionSpec, text: string): unknown {
  if (text === "") return undefined;
  if (spec.type === "string") return text;
  if (spec.type === "strings") return text.split(",").map((item) => item.trim());
  if (spec.type === "countOrFalse" && /^(false|0)$/i.test(text)) return false;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}
