import { useEffect, useRef, useState } from "preact/hooks";
import type { ReadSettings } from "tabfit";
import { withChanges } from "../../state/choices";
import type { Update } from "../../state/plans";
import { FILE_CHANGED, type Problem, type SheetChoice } from "../../state/problem";
import { busy, type Failure, failures, startUpdate } from "../../state/training";
import { someOf } from "../../text/format";
import { methodName, runName } from "../../text/words";
import { Callout } from "../common/Callout";
import { FileButton, Select } from "../common/controls";
import { ReadRemedy } from "../data/ReadRemedy";
import { TrainRemedy } from "./Remedy";

/** Why runs gave no model. */
export function Failures() {
  const box = useRef<HTMLDivElement>(null);
  // The rest of a race may have drawn the eye elsewhere.
  useEffect(() => {
    if (failures.value.length > 0) box.current?.scrollIntoView({ block: "nearest" });
  }, [busy.value]);
  return (
    <div ref={box} class="callouts">
      {byCause(failures.value).map(({ names, options, problem, repeated, update }) => {
        if (update) return <UpdateFailure key="update" update={update} problem={problem} />;
        const name = someOf(names, names.length);
        return (
          <Callout key={name} tone="error" title={`${name} did not run.`} message={problem.message}>
            <TrainRemedy problem={problem} run={repeated} options={options} />
          </Callout>
        );
      })}
    </div>
  );
}

/** Racers that fail alike share one message, so that all of them fit in view. */
function byCause(all: Failure[]): (Failure & { names: string[] })[] {
  const causes = new Map<string, Failure & { names: string[] }>();
  for (const failure of all) {
    const { code, option } = failure.problem;
    const key = `${code} ${option}`;
    const cause = causes.get(key) ?? { ...failure, names: [] };
    cause.names.push(failure.options ? methodName(failure.options) : "It");
    causes.set(key, cause);
  }
  return [...causes.values()];
}

function UpdateFailure({ update, problem }: { update: Update; problem: Problem }) {
  const { run, file, read, sheets } = update;
  if (problem.sheets) {
    return (
      <Callout
        tone="note"
        title={`${file.name} is to update ${runName(run)}.`}
        message={problem.message}
      >
        <SheetToLearn update={update} sheets={problem.sheets} />
      </Callout>
    );
  }
  const correct = (changes: ReadSettings) =>
    startUpdate({ ...update, read: withChanges(read, changes) });
  const title = `${runName(run)} was not updated with ${file.name}.`;
  return (
    <Callout tone="error" title={title} message={problem.message}>
      {sheets && <SheetToLearn update={update} sheets={sheets} />}
      {!(sheets && problem.option === "sheet") && (
        <ReadRemedy problem={problem} read={read} onChange={correct} />
      )}
      {problem === FILE_CHANGED && (
        <FileButton
          small
          label="Choose it again"
          onFile={(file) => startUpdate({ ...update, file })}
        />
      )}
    </Callout>
  );
}

function SheetToLearn({ update, sheets }: { update: Update; sheets: SheetChoice }) {
  const [sheet, setSheet] = useState(String(update.read.sheet ?? sheets.likeliest));
  const choices = sheets.names.map((name) => ({ value: name, text: name }));
  const start = () => startUpdate({ ...update, sheets, read: { sheet } });
  return (
    <>
      <Select
        aria-label="Sheet to learn from"
        value={sheet}
        choices={choices}
        onChange={setSheet}
      />
      <button type="button" class="small" onClick={start}>
        Learn from this sheet
      </button>
    </>
  );
}
