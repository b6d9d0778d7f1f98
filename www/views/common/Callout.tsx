import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { optionSchema } from "tabfit";
import type { Problem } from "../../state/problem";
import { count } from "../../text/format";
import { optionLabel } from "../../text/words";

const WARNINGS_AT_FIRST = 4;
const WARNINGS_AT_A_TIME = 40;

/** The package's messages put users' text in double quotes, and its own terms in backticks. */
const QUOTED = /("[^"]*"|`[^`]+`)/;
const OPTIONS = new Set([...optionSchema.read, ...optionSchema.train].map(({ name }) => name));

/** A part of a message, with an option under the name that the page gives it. */
function inPageWords(part: string, index: number): ComponentChildren {
  if (index % 2 === 0 || part.startsWith('"')) return part;
  const term = part.slice(1, -1);
  if (term === "ignore") return "the tick boxes under Data";
  if (term === "types") return "the preview";
  return OPTIONS.has(term) ? (
    <i key={index}>{optionLabel(term)}</i>
  ) : (
    <code key={index}>{term}</code>
  );
}

interface Props {
  tone: "error" | "warning" | "note";
  title?: string;
  message: string;
  /** The remedies. */
  children?: ComponentChildren;
}

export function Callout({ tone, title, message, children }: Props) {
  return (
    <div class={`callout ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <p>
        {title && <strong>{title} </strong>}
        {message.split(QUOTED).map(inPageWords)}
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
