import { type DataFormat, type Dataset, optionSchema, type ReadSettings } from "tabfit";
import type { Problem } from "../../state/problem";
import { valueIn } from "../../state/schema";
import { OptionField } from "../common/OptionField";

interface Props {
  read: ReadSettings;
  /** The file, if it could be read. */
  dataset?: Dataset | undefined;
  /** Why it could not. */
  problem?: Problem;
  onChange: (changes: ReadSettings) => void;
}

const OF_CELLS = ["decimal", "dateOrder", "missing"];
const OF_LAYOUT = ["header", "headerRows", "skipRows", "skipFooter"];
const TYPED = { title: "Missing values and more", options: OF_CELLS };
const SPARSE = { title: "Format and encoding", options: ["format", "encoding"] };

/** The options that bear on each format but CSV. */
const FORMS: Partial<Record<DataFormat, typeof TYPED>> = {
  vw: SPARSE,
  libsvm: { ...SPARSE, options: [...SPARSE.options, "labelWeights"] },
  xlsx: { title: "Header, missing values and more", options: [...OF_LAYOUT, ...OF_CELLS] },
  json: { ...TYPED, options: ["encoding", ...OF_CELLS] },
  parquet: TYPED,
  arrow: TYPED,
};

/** Every option of reading but the columns' types and an open workbook's sheet, which are set above it. */
export function ReadForm({ read, dataset, problem, onChange }: Props) {
  const [form, found] = [FORMS[dataset?.format ?? "csv"], dataset?.read];
  const elsewhere = dataset ? ["types", "sheet"] : ["types"];
  const isOffered = (name: string) =>
    form?.options.includes(name) ?? !(dataset && name === "labelWeights");
  const specs = optionSchema.read.filter(
    ({ name }) => !elsewhere.includes(name) && (isOffered(name) || name in read),
  );
  const changed = Object.keys(read).filter((name) => !(dataset && name === "sheet"));
  const undo = Object.fromEntries(changed.map((name) => [name, undefined]));
  return (
    <details>
      <summary>{form?.title ?? "Separator, header, encoding and more"}</summary>
      <div class="fields">
        {specs.map((spec) => (
          <OptionField
            key={spec.name}
            spec={spec}
            fault={problem?.option === spec.name ? "This may settle the error." : undefined}
            value={valueIn(read, spec.name)}
            found={spec.name in read ? undefined : valueIn(found, spec.name)}
            onChange={(value) => onChange({ [spec.name]: value })}
          />
        ))}
      </div>
      {changed.length > 0 && (
        <button type="button" class="small" onClick={() => onChange(undo)}>
          Undo my corrections
        </button>
      )}
    </details>
  );
}
