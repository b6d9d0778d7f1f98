// The control for one option, made from its entry in the package's schema.

import { type OptionSpec, optionSchema } from "tabfit";
import { optionLabel, valueName } from "../../text/words";
import { Field, Select, TextInput } from "./controls";
import { Message } from "./Message";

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
  /** The columns, sheets or classes to choose from. Without them, a name is typed. */
  columns?: unknown[] | undefined;
  fault?: string;
}

export function OptionField({ spec, value, onChange, found, columns, fault }: Props) {
  const values = valuesOf(spec, columns);
  const unset =
    spec.type === "column" && !optionSchema.read.includes(spec) ? "None" : defaultText(spec, found);
  const hint = <Message text={hintOf(spec, value)} />;
  return (
    <Field label={optionLabel(spec.name)} hint={hint} fault={fault}>
      {(attributes) =>
        values ? (
          <Select
            {...attributes}
            name={spec.name}
            value={value === undefined ? "" : keyOf(spec, value)}
            choices={[
              { value: "", text: unset },
              ...values.map((item) => ({ value: keyOf(spec, item), text: valueName(item, spec) })),
            ]}
            onChange={(text) => onChange(values.find((item) => keyOf(spec, item) === text))}
          />
        ) : (
          <TextInput
            {...attributes}
            name={spec.name}
            placeholder={unset}
            lines={takesLines(spec)}
            value={
              Array.isArray(value)
                ? value.join(takesLines(spec) ? "\n" : ", ")
                : String(value ?? "")
            }
            onChange={(text) => onChange(parse(spec, text.trim()))}
          />
        )
      }
    </Field>
  );
}

/** A cell may hold any separator but a line break. */
function takesLines(spec: OptionSpec): boolean {
  return spec.type === "strings" && optionSchema.read.includes(spec);
}

function hintOf(spec: OptionSpec, value: unknown): string {
  const chosen = spec.type === "choice" && spec.choices.find((choice) => choice.value === value);
  if (chosen) return chosen.description;
  if (takesLines(spec)) return `${spec.description} Write one on each line.`;
  return spec.type === "countOrFalse" ? `${spec.description} So does 0.` : spec.description;
}

/** The values to choose from, where there is a list of them. */
function valuesOf(spec: OptionSpec, columns?: unknown[]): unknown[] | undefined {
  if (spec.type === "column" || spec.type === "label") return columns;
  if (spec.type === "columnOrFalse") return [false, ...(columns ?? [])];
  if (spec.type === "boolean") return [true, false];
  return spec.type === "choice" ? spec.choices.map(({ value }) => value) : USUAL_VALUES[spec.name];
}

/** Reading trims the names of columns, so none can be mistaken for a key that starts with a space. */
function keyOf(spec: OptionSpec, value: unknown): string {
  return spec.type === "columnOrFalse" && value === false ? " false" : String(value);
}

function defaultText(spec: OptionSpec, found: unknown): string {
  if (found !== undefined && !Array.isArray(found)) return `${valueName(found, spec)} (found)`;
  if (spec.default !== undefined) return `${valueName(spec.default)} (default)`;
  return optionSchema.read.includes(spec) || spec.type === "columnOrFalse"
    ? "Automatic"
    : "Default";
}

/** Text that is no number is passed on as it is, so that the package's error can name it. */
function parse(spec: OptionSpec, text: string): unknown {
  if (text === "") return undefined;
  if (spec.type === "string" || spec.type === "column") return text;
  if (spec.type === "strings") {
    return text.split(takesLines(spec) ? "\n" : ",").map((item) => item.trim());
  }
  if (spec.type === "number" && /^[\d.]+ ?%$/.test(text))
    return Number(`${Number.parseFloat(text)}e-2`);
  if (spec.type === "countOrFalse" && /^(false|0)$/i.test(text)) return false;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}
