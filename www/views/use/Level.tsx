import { level } from "../../state/scoring";
import { percent } from "../../text/format";
import { Select } from "../common/controls";

const LEVELS = [0.5, 0.8, 0.9, 0.95].map((share) => ({ value: `${share}`, text: percent(share) }));

/** The share of true values that an interval is to hold. */
export function Level({ label }: { label: string }) {
  return (
    <Select
      aria-label={label}
      value={`${level.value}`}
      choices={LEVELS}
      onChange={(share) => {
        level.value = Number(share);
      }}
    />
  );
}
