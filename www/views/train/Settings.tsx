import { signal } from "@preact/signals";
import { type OptionSpec, optionSchema, type TrainSettings } from "tabfit";
import { valueIn } from "../../state/schema";
import {
  algorithm,
  applies,
  changedSettings,
  columnNames,
  form,
  resetSettings,
  setOption,
  settings,
  target,
  task,
  USUAL_SHARE,
} from "../../state/setup";
import { faultOf } from "../../state/training";
import { OptionField } from "../common/OptionField";

/** These have controls of their own at the top of the step. */
const ABOVE = ["target", "algorithm"];
/** These have theirs in the preview, or under Results. */
const ELSEWHERE = ["features", "ignore", "monotone", "threshold"];

/** Several menus list every column, which is slow on a wide table, so they wait to be seen. */
const isOpen = signal(false);

/** Whether the Train step has a control for this option, beside these others. */
export function hasField(name: string, options: TrainSettings): boolean {
  return !ELSEWHERE.includes(name) && applies(name, options);
}

export function showSetting(name: string): void {
  if (!ABOVE.includes(name)) isOpen.value = true;
  // By then it has been drawn.
  requestAnimationFrame(() => {
    const control = document.querySelector<HTMLElement>(`#train [name="${name}"]`);
    control?.focus();
    control?.closest(".field")?.scrollIntoView({ block: "nearest" });
  });
}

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
  const specs = optionSchema.train.filter(
    ({ name }) => !ABOVE.includes(name) && hasField(name, settings.value),
  );
  const columns = isOpen.value ? columnNames.value.filter((name) => name !== target.value) : [];
  const field = (spec: OptionSpec) => (
    <OptionField
      key={spec.name}
      spec={spec.name === "validation" ? heldOutSpec(spec) : spec}
      columns={spec.type === "label" ? task.value?.classes : columns}
      value={valueIn(form.value, spec.name)}
      found={spec.name === "positive" ? task.value?.positive : undefined}
      fault={faultOf(spec.name)}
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
    <details
      class="settings"
      open={isOpen.value}
      onToggle={(event) => {
        isOpen.value = event.currentTarget.open;
      }}
    >
      <summary>Settings {changed > 0 && <span class="tag">{changed} changed</span>}</summary>
      {isAuto ? [shared, own] : [own, shared]}
      <button type="button" class="small" disabled={changed === 0} onClick={resetSettings}>
        Restore the defaults
      </button>
    </details>
  );
}
