import type { ComponentChildren } from "preact";

export const STEPS = ["Data", "Train", "Convergence", "Results", "Use"] as const;
type Step = (typeof STEPS)[number];

interface Props {
  step: Step;
  /** Beside the heading. */
  aside?: ComponentChildren;
  /** What will be here, shown while there is nothing. */
  awaiting?: string;
  children?: ComponentChildren;
}

export function Section({ step, aside, awaiting, children }: Props) {
  return (
    <section id={step.toLowerCase()} class={awaiting ? "card awaiting" : "card"}>
      <header>
        <h2>
          <span class="step">{STEPS.indexOf(step) + 1}</span> {step}
        </h2>
        {awaiting && <p class="muted">{awaiting}</p>}
        {aside}
      </header>
      {children}
    </section>
  );
}

export function reveal(step: Step): void {
  document.getElementById(step.toLowerCase())?.scrollIntoView();
}
