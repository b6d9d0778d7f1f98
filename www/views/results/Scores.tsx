import type { Metrics } from "tabfit";
import { scoresIn, verdict } from "../../text/scores";

export function Scores({ metrics, rows }: { metrics: Metrics; rows: string }) {
  return (
    <>
      <p class="verdict">{verdict(metrics, rows)}</p>
      <dl class="scores">
        {scoresIn(metrics).map(({ name, value, constant, meaning }) => (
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
