import { computed } from "@preact/signals";
import type { Algorithm } from "tabfit";
import { attempt, loaded } from "../../state/data";
import {
  algorithm,
  choicesOf,
  columnNames,
  leftOut,
  setColumnsUsed,
  setTarget,
  target,
  task,
  taskProblem,
} from "../../state/setup";
import { job, startRun, stop } from "../../state/training";
import { count, someOf } from "../../text/format";
import { Callout } from "../common/Callout";
import { Field, Select } from "../common/controls";
import { Section } from "../common/Section";
import { OneThread } from "./OneThread";
import { Races } from "./Races";
import { Settings } from "./Settings";
import { Failures, JobStatus, TrainRemedy } from "./Status";

const hasData = computed(() => !!loaded.value || (!!attempt.value && !attempt.value.problem));
const busy = computed(() => !!job.value);

export function TrainSection() {
  const algorithms = choicesOf("algorithm");
  const canStart = hasData.value && !busy.value;
  return (
    <Section step="Train">
      <Target />
      <LeftOut />
      <Field
        label="Algorithm"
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
          <button type="button" disabled={!busy.value} onClick={stop}>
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

function Target() {
  const names = columnNames.value;
  const placeholder = loaded.value ? "The label on each line" : "The last column";
  const choices = names.map((name) => ({ value: name, text: name }));
  return (
    <>
      <Field label="Target" hint={taskSentence()}>
        {(attributes) => (
          <Select
            {...attributes}
            name="target"
            value={target.value ?? ""}
            choices={names.length > 0 ? choices : [{ value: "", text: placeholder }]}
            disabled={names.length === 0}
            onChange={setTarget}
          />
        )}
      </Field>
      {taskProblem.value && (
        <Callout tone="warning" message={taskProblem.value.message}>
          <TrainRemedy problem={taskProblem.value} />
        </Callout>
      )}
    </>
  );
}

function taskSentence(): string {
  if (!task.value) return "What the model learns to predict.";
  const { classes, loss } = task.value;
  if (!classes) return `Regression: it predicts a ${loss === "poisson" ? "count" : "number"}.`;
  if (classes.length === 2) return `Binary classification: ${classes[0]} or ${classes[1]}.`;
  return `Classification into ${count(classes.length)} classes: ${someOf(classes, 3)}.`;
}

function LeftOut() {
  const names = leftOut.value;
  if (names.length === 0) return null;
  const identifiers = names.filter((name) => task.value?.identifiers.includes(name));
  const verb = identifiers.length > 1 ? "look like identifiers" : "looks like an identifier";
  const subject =
    identifiers.length < names.length ? someOf(identifiers) : names.length > 1 ? "They" : "It";
  const reason = identifiers.length > 0 ? ` ${subject} ${verb}.` : "";
  return (
    <Callout tone="note" message={`Left out: ${someOf(names)}.${reason}`}>
      <button type="button" class="small" onClick={() => setColumnsUsed(names, true)}>
        Put back
      </button>
    </Callout>
  );
}
