import { type ColumnType, type Dataset, optionSchema, type ReadSettings, readData } from "tabfit";
import type { Problem } from "../../state/problem";
import { valueIn } from "../../state/schema";
import { someOf } from "../../text/format";
import { mentionsIn } from "../../text/messages";
import { useAsync } from "../common/hooks";
import { OptionField } from "../common/OptionField";

interface Props {
  problem: Problem;
  read: ReadSettings;
  /** The file, if it could be read. */
  dataset?: Dataset | undefined;
  /** Its sheets, where they are known though it could not be read. */
  sheets?: Dataset["sheets"];
  onChange: (changes: ReadSettings) => void;
}

type Offer = [text: string, value: unknown];

/** The one-click ways to settle an error or a warning about reading. */
export function ReadRemedy({ problem, read, dataset, sheets, onChange }: Props) {
  const spec = optionSchema.read.find(({ name }) => name === problem.option);
  if (!spec) return null;
  const change = (value: unknown) => onChange({ [spec.name]: value });
  const offers = offersFor(problem, read, dataset?.read);
  if (!offers) {
    return (
      <OptionField
        spec={spec}
        columns={sheets ?? dataset?.sheets}
        value={valueIn(read, spec.name)}
        onChange={change}
      />
    );
  }
  return (
    <>
      {offers.map(([text, value]) => (
        <button key={text} type="button" class="small" onClick={() => change(value)}>
          {text}
        </button>
      ))}
    </>
  );
}

/** The values of the option at fault that are worth a button. Undefined asks for its field. */
function offersFor(
  problem: Problem,
  read: ReadSettings,
  found?: ReadSettings,
): Offer[] | undefined {
  const { code, option, message, columns = [] } = problem;
  const named = mentionsIn(message).flatMap((mention) =>
    mention.option === option && mention.value !== undefined ? [mention.value] : [],
  );
  switch (option) {
    case "encoding": {
      const [encoding = "windows-1252"] = named;
      const name = encoding === "windows-1252" ? `Western European (${encoding})` : encoding;
      return read.encoding ? undefined : [[`Read as ${name}`, encoding]];
    }
    case "sheet":
      return found && [["That is the right sheet", found.sheet]];
    case "skipRows":
      if (!found?.skipRows) return undefined;
      return [
        ["That is right", found.skipRows],
        ["Start at the first line", 0],
      ];
    case "skipFooter":
      // Only the package knows whether the rows in question are the last.
      if (code === "raggedRow") return [];
      if (named.length === 0) return undefined;
      return named.map((rows) => [rows ? "Leave out the last row" : "Keep every row", rows]);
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
      const offer = (type: ColumnType, plural: string): Offer => [
        `Read ${someOf(columns.map((name) => `“${name}”`))} as ${plural}`,
        { ...read.types, ...Object.fromEntries(columns.map((name) => [name, type])) },
      ];
      if (code === "strayValues") return [offer("category", "categories")];
      if (code === "missingColumn") return [["Forget the types that I set", undefined]];
      if (code !== "ambiguous") return [];
      return [offer("number", "numbers"), offer("date", "dates"), offer("category", "categories")];
    }
    default:
      return undefined;
  }
}

/** Offered for a row that does not fit only once the file has been seen to read without it. */
export function LeaveOutLastRow({
  contents,
  read,
  onChange,
}: Pick<Props, "read" | "onChange"> & { contents: Blob | Promise<Blob> }) {
  const skipFooter = (read.skipFooter ?? 0) + 1;
  const { busy, problem } = useAsync(
    async (signal) => (await readData(await contents, { ...read, skipFooter, signal })).dispose(),
    [contents, read],
  );
  if (busy || problem) return null;
  return (
    <button type="button" class="small" onClick={() => onChange({ skipFooter })}>
      Leave out the last row
    </button>
  );
}
