import type { Label } from "tabfit";
import { Field, Select } from "../common/controls";

interface Props {
  label: string;
  classes: Label[];
  /** A position among the classes. */
  value: number;
  onChange: (position: number) => void;
}

export function ClassChoice({ label, classes, value, onChange }: Props) {
  return (
    <div class="class-choice screen-only">
      <Field label={label}>
        {(attributes) => (
          <Select
            {...attributes}
            value={`${value}`}
            choices={classes.map((name, index) => ({ value: `${index}`, text: `${name}` }))}
            onChange={(index) => onChange(Number(index))}
          />
        )}
      </Field>
    </div>
  );
}
