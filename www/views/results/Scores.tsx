import type { Metrics } from "tabfit";
import { type Subject, scoresIn, verdict } from "../../text/scores";

interface Props {
  metrics: Metrics;
  subject: Subject;
  /** How many rows were scored, and which. */
  rows: string;
}

export function Scores({ metrics, subject, rows }: Props) {
  return (
    <>
      <p class="verdict">{verdict(metrics, rows, subject)}</p>
      <dl class="scores">
        {scoresIn(metrics, subject).map(({ name, value, constant, meaning }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd class="value">{value}</dd>
            {constant && <dd class="constant">{constant} for a constant guess</dd>}
            <dd class="hint">{meaning}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
