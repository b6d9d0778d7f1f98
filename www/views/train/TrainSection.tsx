import { computed } from "@preact/signals";
import type { Algorithm } from "tabfit";
import { attempt, loaded } from "../../state/data";
import { choicesOf } from "../../state/schema";
import { algorithm } from "../../state/setup";
import { busy, faultOf, startRun, stop } from "../../state/training";
import { Field, Select } from "../common/controls";
import { Section } from "../common/Section";
import { Failures } from "./Failures";
import { OneThread } from "./OneThread";
import { Races } from "./Races";
import { Settings } from "./Settings";
import { JobStatus } from "./Status";
import { Target } from "./Target";

const hasData = computed(() => !!loaded.value || (!!attempt.value && !attempt.value.problem));

export function TrainSection() {
  const algorithms = choicesOf("algorithm");
  const canStart = hasData.value && !busy.value;
  return (
    <Section step="Train">
      <Target />
      <Field
        label="Algorithm"
        fault={faultOf("algorithm")}
        hint={algorithms.find(({ value }) => value === algorithm.value)?.description}
      >
        {(attributes) => (
          <Select
            {...attributes}
            name="algorithm"
            value={algorithm.value}
            choices={algorithms.map(({ value }) => ({ value: value as Algorithm, text: value }))}
            onChange={(chosen) => {
              algorithm.value = chosen;
            }}
          />
        )}
      </Field>
      <div class="actions">
        <div class="row">
          <button type="button" class="primary" disabled={!canStart} onClick={startRun}>
            Train
          </button>
          <button type="button" class="stop" disabled={!busy.value} onClick={stop}>
            Stop
          </button>
        </div>
        <JobStatus hasData={hasData.value} />
      </div>
      <Failures />
      <OneThread />
      <Settings />
      <Races disabled={!canStart} />
    </Section>
  );
}
