// Native controls, each with its label.

import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { takeFirst } from "./drop";
import { Message } from "./Message";

export interface Choice<T extends string = string> {
  value: T;
  text: string;
}

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  /** The message of an error that this field must settle. It stands in for the hint. */
  fault?: string;
  /** Whether it takes a whole line among other fields. */
  wide?: boolean;
  /** Makes the control, which must take these attributes. */
  children: (attributes: {
    id: string;
    "aria-describedby"?: string;
    "aria-invalid"?: true;
  }) => ComponentChildren;
}

export function Field({ label, hint, fault, wide, children }: FieldProps) {
  const id = useId();
  const note = fault ? <Message text={fault} /> : hint;
  return (
    <div class={wide ? "field wide" : "field"}>
      <label for={id}>{label}</label>
      {children({
        id,
        "aria-describedby": note ? `${id}-hint` : undefined,
        "aria-invalid": fault ? true : undefined,
      })}
      {note && (
        <p id={`${id}-hint`} class={fault ? "hint fault" : "hint"}>
          {note}
        </p>
      )}
    </div>
  );
}

interface SelectProps<T extends string> {
  value: T;
  choices: readonly Choice<T>[];
  onChange: (value: T) => void;
  id?: string;
  name?: string;
  disabled?: boolean;
  title?: string;
  "aria-label"?: string;
}

export function Select<T extends string>({ choices, onChange, ...rest }: SelectProps<T>) {
  return (
    <select {...rest} onChange={(event) => onChange(event.currentTarget.value as T)}>
      {choices.map(({ value, text }) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface TextProps {
  value: string;
  /** Called on Enter or on leaving the box. */
  onChange: (value: string) => void;
  id?: string;
  name?: string;
  placeholder?: string;
  /** Whether it takes several lines. Enter then starts a new one. */
  lines?: boolean;
}

export function TextInput({ value, onChange, lines, ...rest }: TextProps) {
  const [draft, setDraft] = useState<string | undefined>(undefined);
  type Typing = { currentTarget: { value: string } };
  const attributes = {
    ...rest,
    autocomplete: "off",
    value: draft ?? value,
    onInput: (event: Typing) => setDraft(event.currentTarget.value),
    onChange: (event: Typing) => {
      setDraft(undefined);
      onChange(event.currentTarget.value);
    },
  };
  return lines ? <textarea {...attributes} rows={2} /> : <input {...attributes} type="text" />;
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  "aria-label"?: string;
  children?: ComponentChildren;
}

export function Checkbox({ onChange, children, ...rest }: CheckboxProps) {
  return (
    <label class="checkbox">
      <input
        {...rest}
        type="checkbox"
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {children}
    </label>
  );
}

interface SwitchProps<T extends string> {
  label: string;
  value: T;
  choices: readonly Choice<T>[];
  onChange: (value: T) => void;
}

/** A few radio buttons, side by side. */
export function Switch<T extends string>({ label, value, choices, onChange }: SwitchProps<T>) {
  const name = useId();
  return (
    <div class="switch" role="radiogroup" aria-label={label}>
      {choices.map((choice) => (
        <label key={choice.value}>
          <input
            type="radio"
            name={name}
            checked={choice.value === value}
            onChange={() => onChange(choice.value)}
          />
          {choice.text}
        </label>
      ))}
    </div>
  );
}

interface FileProps {
  label: string;
  primary?: boolean;
  small?: boolean;
  disabled?: boolean;
  onFile: (file: File) => void;
}

/** A file input that looks like a button. It also takes a file that is dropped on it. */
export function FileButton({ label, primary, small, disabled, onFile }: FileProps) {
  const onDrag = (event: DragEvent) => {
    event.preventDefault();
    if (event.type === "drop" && !disabled)
      takeFirst([...(event.dataTransfer?.files ?? [])], onFile);
  };
  const classes = ["button", primary && "primary", small && "small"];
  return (
    <label class={classes.filter(Boolean).join(" ")} onDragOver={onDrag} onDrop={onDrag}>
      {label}
      <input
        type="file"
        disabled={disabled}
        onChange={({ currentTarget: input }) => {
          const file = input.files?.[0];
          // Otherwise choosing the same file again, once mended, would do nothing.
          input.value = "";
          if (file) onFile(file);
        }}
      />
    </label>
  );
}
