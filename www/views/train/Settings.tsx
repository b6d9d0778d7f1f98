import { useState } from "preact/hooks";
import { type OptionSpec, optionSchema } from "tabfit";
import {
  algorithm,
  applies,
  changedSettings,
  columnNames,
  formOf,
  resetSettings,
  setOption,
  settingsOf,
  target,
  USUAL_SHARE,
} from "../../state/setup";
import { OptionField } from "../common/OptionField";

/** These have controls of their own. */
const ELSEWHERE = ["target", "features", "ignore", "algorithm"];

/** The page holds out rows by default, which the package does not. */
function heldOutSpec(spec: OptionSpec): OptionSpec {
  if (algorithm.value === "auto") {
    return {
      ...spec,
      description: "The share of rows to hold out. Default: auto splits by itself.",
    };
  }
  const description = "The share of rows that are kept back to score the model. 0 keeps back none.";
  return { ...spec, description, default: USUAL_SHARE };
}

export function Settings() {
  const settings = settingsOf(algorithm.value);
  const form = formOf(algorithm.value);
  const specs = optionSchema.train.filter(
    ({ name }) => !ELSEWHERE.includes(name) && applies(name, algorithm.value, settings),
  );
  // Several menus list every column, which is slow on a wide table, so they wait to be seen.
  const [isOpen, setOpen] = useState(false);
  const columns = isOpen ? columnNames.value.filter((name) => name !== target.value) : [];
  const field = (spec: OptionSpec) => (
    <OptionField
      key={spec.name}
      spec={spec.name === "validation" ? heldOutSpec(spec) : spec}
      columns={columns}
      value={(form as Record<string, unknown>)[spec.name]}
      onChange={(value) => setOption(spec.name, value)}
    />
  );
  const isAuto = algorithm.value === "auto";
  const own = [
    <h3 key="own">{isAuto ? "Overrule auto" : `How ${algorithm.value} learns`}</h3>,
    ...specs.filter(({ tuning }) => tuning).map(field),
  ];
  const shared = [
    <h3 key="shared">For every run</h3>,
    ...specs.filter(({ tuning }) => !tuning).map(field),
  ];
  const changed = changedSettings.value;
  return (
    <details class="settings" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Settings {changed > 0 && <span class="tag">{changed} changed</span>}</summary>
      {isAuto ? [shared, own] : [own, shared]}
      <button type="button" class="small" disabled={changed === 0} onClick={resetSettings}>
        Restore the defaults
      </button>
    </details>
  );
}
