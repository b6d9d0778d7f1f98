import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Problem } from "../../state/problem";
import { count } from "../../text/format";
import { Message } from "./Message";

const WARNINGS_AT_FIRST = 4;
const WARNINGS_AT_A_TIME = 40;

interface Props {
  tone: "error" | "warning" | "note";
  title?: string;
  message: string;
  /** The remedies. */
  children?: ComponentChildren;
}

/** An error brings itself into view, since it answers what the user has just done. */
export function Callout({ tone, title, message, children }: Props) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (tone === "error") box.current?.scrollIntoView({ block: "nearest" });
  }, [tone, title, message]);
  return (
    <div ref={box} class={`callout ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <p>
        {title && <strong>{title} </strong>}
        <Message text={message} />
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
