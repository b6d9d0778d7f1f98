import { loaded, reread } from "../../state/data";
import type { Problem } from "../../state/problem";
import {
  algorithm,
  columnNames,
  leftOut,
  roles,
  setColumnsUsed,
  settingsOf,
} from "../../state/setup";
import { failures, type Job, job } from "../../state/training";
import { count, duration, percent, someOf } from "../../text/format";
import { methodName, optionLabel } from "../../text/words";
import { Callout } from "../common/Callout";
import { Progress } from "../common/Progress";
import { ReadRemedy } from "../data/ReadForm";

export function JobStatus({ hasData }: { hasData: boolean }) {
  const { live, progress } = job.value ?? {};
  const limit = live?.options.iterations;
  const share = progress?.done ?? (progress && limit ? progress.iteration / limit : undefined);
  return (
    <>
      {job.value && <Progress label="Progress of the run" share={share} />}
      <p class="hint" role="status">
        {job.value ? activity(job.value) : hasData ? readiness() : "Choose data first."}
      </p>
      {progress && (
        <p class="hint">
          {progress.trying ?? `Iteration ${count(progress.iteration)}`} ·{" "}
          {duration(progress.seconds)}
        </p>
      )}
    </>
  );
}

function activity({ live, turn, stopping }: Job): string {
  if (stopping) return "Stopping, and keeping the best model so far…";
  if (!live) return "Waiting for the file to be read…";
  const name = methodName(live.options);
  return turn ? `Racing ${name}, ${turn.at} of ${turn.of}…` : `Training ${name}…`;
}

function readiness(): string {
  const { validation } = settingsOf(algorithm.value);
  return typeof validation === "number"
    ? `${percent(validation)} of the rows are held out, to score it fairly.`
    : "No rows are held out.";
}

export function Failures() {
  return (
    <>
      {failures.value.map(({ options, problem }) => (
        <Callout
          key={methodName(options)}
          tone="error"
          title={`${methodName(options)} did not run.`}
          message={problem.message}
        >
          <TrainRemedy problem={problem} />
        </Callout>
      ))}
    </>
  );
}

const CURED_BY_LEAVING_OUT = ["leak", "identifier", "constantColumn"];

/** The ways to settle an error or a warning about training, on the data that is loaded. */
export function TrainRemedy({ problem }: { problem: Problem }) {
  const data = loaded.value;
  const { code = "", option, columns = [] } = problem;
  if (!data) return null;
  if (code === "dataLost") {
    return (
      <button type="button" class="small" onClick={() => reread(data, {})}>
        Read the file again
      </button>
    );
  }
  if (CURED_BY_LEAVING_OUT.includes(code) || option === "ignore") {
    const known = columns.filter(
      (name) => columnNames.value.includes(name) && !roles.value.has(name),
    );
    if (known.length === 0) return null;
    if (known.every((name) => leftOut.value.includes(name))) {
      return <span class="hint">Left out of the next run.</span>;
    }
    return (
      <button type="button" class="small" onClick={() => setColumnsUsed(known, false)}>
        Leave out {someOf(known)}
      </button>
    );
  }
  if (option && settingNamed(option)) {
    return (
      <button type="button" class="small" onClick={() => showSetting(option)}>
        Change “{optionLabel(option)}”
      </button>
    );
  }
  return (
    <ReadRemedy problem={problem} read={data.read} onChange={(changes) => reread(data, changes)} />
  );
}

function settingNamed(name: string): HTMLElement | null {
  return document.querySelector(`#train [name="${CSS.escape(name)}"]`);
}

function showSetting(name: string): void {
  const control = settingNamed(name);
  control?.closest("details")?.setAttribute("open", "");
  control?.focus();
}
