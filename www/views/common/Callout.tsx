import type { ComponentChildren } from "preact";

interface Props {
  tone: "error" | "warning" | "note";
  title?: string;
  message: string;
  /** The remedies. */
  children?: ComponentChildren;
}

export function Callout({ tone, title, message, children }: Props) {
  // The package's messages put the names of options and columns between backticks.
  const parts = message
    .split(/(`[^`]+`)/)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part.slice(1, -1)}</code> : part));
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
