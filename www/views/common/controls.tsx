// Native controls, each with its label.

import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";

export interface Choice<T extends string = string> {
  value: T;
  text: string;
}

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  /** Whether it takes a whole line among other fields. */
  wide?: boolean;
  /** Makes the control, which must take these attributes. */
  children: (attributes: { id: string; "aria-describedby"?: string }) => ComponentChildren;
}

export function Field({ label, hint, wide, children }: FieldProps) {
  const id = useId();
  return (
    <div class={wide ? "field wide" : "field"}>
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} class="hint">
          {hint}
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
}

export function TextInput({ value, onChange, ...rest }: TextProps) {
  const [draft, setDraft] = useState<string | undefined>(undefined);
  return (
    <input
      {...rest}
      type="text"
      autocomplete="off"
      value={draft ?? value}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onChange={(event) => {
        setDraft(undefined);
        onChange(event.currentTarget.value);
      }}
    />
  );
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
  onFile: (file: File) => void;
}

/** A file input that looks like a button. */
export function FileButton({ label, primary, onFile }: FileProps) {
  return (
    <label class={primary ? "button primary" : "button"}>
      {label}
      <input
        type="file"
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
