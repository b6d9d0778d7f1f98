import { RACER_SECONDS } from "../../state/races";
import { startRace } from "../../state/training";
import type { RaceKind } from "../../storage/shapes";

const RACES: [RaceKind, string][] = [
  ["solvers", "Race the linear solvers"],
  ["selectors", "Race cd's selectors"],
  ["trees", "Race goss against gbdt"],
];

export function Races({ disabled }: { disabled: boolean }) {
  return (
    <div class="races">
      <h3>Compare optimisers</h3>
      {RACES.map(([kind, text]) => (
        <button key={kind} type="button" disabled={disabled} onClick={() => startRace(kind)}>
          {text}
        </button>
      ))}
      <p class="hint">
        Racers take the settings above and run in turn, so their times are fair. Linear ones share
        one objective on all rows, and get {RACER_SECONDS} s each unless you set a time limit.
      </p>
    </div>
  );
}
