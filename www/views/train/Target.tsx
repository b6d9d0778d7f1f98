import type { Task } from "tabfit";
import { type Loaded, loaded } from "../../state/data";
import { hasColumns } from "../../state/reading";
import {
  columnNames,
  leftOut,
  setColumnsUsed,
  setOption,
  setTarget,
  target,
  task,
  taskProblem,
} from "../../state/setup";
import { faultOf } from "../../state/training";
import { count, someOf } from "../../text/format";
import { moment, type Times } from "../../text/time";
import { Callout } from "../common/Callout";
import { Field, Select } from "../common/controls";
import { TrainRemedy } from "./Remedy";

/** What to predict, the task that this makes, and the columns that play no part. */
export function Target() {
  const names = columnNames.value;
  const placeholder = loaded.value ? "The label on each line" : "The last column";
  const choices = names.map((name) => ({ value: name, text: name }));
  const hint = (
    <>
      {taskSentence(task.value)} <OtherTask />
    </>
  );
  return (
    <>
      <Field label="Target" hint={hint} fault={faultOf("target")}>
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
      <LeftOut />
    </>
  );
}

function taskSentence(task: Task | undefined): string {
  if (!task) return "What the model learns to predict.";
  const times = loaded.value?.dataset.columns.find(({ name }) => name === target.value)?.times;
  const classes = task.classes?.map((label) =>
    times && typeof label === "number" ? moment(label, times) : label,
  );
  if (!classes) return `Regression: it predicts ${quantityOf(task.link, times)}.`;
  if (classes.length === 2) return `Binary classification: ${classes[0]} or ${classes[1]}.`;
  const named = someOf(classes, classes.join().length < 40 ? classes.length : 3);
  return `Classification into ${count(classes.length)} classes: ${named}.`;
}

function quantityOf(link: Task["link"], times?: Times): string {
  if (times) return times === "ofDay" ? "a time of day" : "a date";
  if (link === "share") return "a share from 0 to 1";
  return link === "log" ? "a count or an amount" : "a number";
}

/** A few whole numbers may be amounts or the names of classes, and only the user knows which. */
function OtherTask() {
  const values = loaded.value ? wholeValues(loaded.value) : 0;
  if (!task.value || values < 3) return null;
  const { classes } = task.value;
  return (
    <button
      type="button"
      class="link"
      onClick={() => setOption("loss", classes ? undefined : "softmax")}
    >
      {classes ? "Treat them as numbers" : `Treat its ${values} values as classes`}
    </button>
  );
}

/** How many values the target takes, if its histogram has a bar for each whole number; else 0. */
function wholeValues({ dataset, summary }: Loaded): number {
  // The label comes first in a line of Vowpal Wabbit or LibSVM text.
  const place = hasColumns(dataset) ? columnNames.value.indexOf(target.value ?? "") : 0;
  const { edges = [], counts = [] } = summary[place]?.histogram ?? {};
  const byOnes = edges.every((edge, bar) => edge === Math.round(edges[0] ?? 0) + bar);
  return byOnes ? counts.filter((rows) => rows > 0).length : 0;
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
