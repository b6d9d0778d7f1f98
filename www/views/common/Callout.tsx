import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { optionSchema } from "tabfit";
import type { Problem } from "../../state/problem";
import { count } from "../../text/format";
import { optionLabel } from "../../text/words";

const WARNINGS_AT_FIRST = 4;
const WARNINGS_AT_A_TIME = 40;

/** The package's messages put the names of options between backticks. */
const OPTION_NAME = new RegExp(
  `\`(${[...optionSchema.read, ...optionSchema.train].map(({ name }) => name).join("|")})\``,
);

interface Props {
  tone: "error" | "warning" | "note";
  title?: string;
  message: string;
  /** The remedies. */
  children?: ComponentChildren;
}

export function Callout({ tone, title, message, children }: Props) {
  const parts = message
    .split(OPTION_NAME)
    .map((part, index) => (index % 2 === 1 ? <i key={index}>{optionLabel(part)}</i> : part));
  return (
    <div class={`callout ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <p>
        {title && <strong>{title} </strong>}
        {parts}
      </p>
      <div class="row">{children}</div>
    </div>
  );
}

interface WarningsProps {
  warnings: Problem[];
  remedy?: (warning: Problem) => ComponentChildren;
}

/** A wide file may have a warning for every column, so they come a few at a time. */
export function Warnings({ warnings, remedy }: WarningsProps) {
  const [most, setMost] = useState(WARNINGS_AT_FIRST);
  return (
    <div class="callouts">
      {warnings.slice(0, most).map((warning) => (
        <Callout key={warning.message} tone="warning" message={warning.message}>
          {remedy?.(warning)}
        </Callout>
      ))}
      {warnings.length > most && (
        <button type="button" class="link" onClick={() => setMost(most + WARNINGS_AT_A_TIME)}>
          Show more of the {count(warnings.length)} warnings
        </button>
      )}
    </div>
  );
}
