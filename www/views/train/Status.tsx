import { algorithm, settingsOf } from "../../state/setup";
import { failures, finished, type Job, job } from "../../state/training";
import { count, duration, percent } from "../../text/format";
import { methodName, runName } from "../../text/words";
import { Callout } from "../common/Callout";
import { Progress } from "../common/Progress";
import { TrainRemedy } from "./Remedy";

export function JobStatus({ hasData }: { hasData: boolean }) {
  const { live, progress } = job.value ?? {};
  const limit = live?.options.iterations;
  const share = progress?.done ?? (progress && limit ? progress.iteration / limit : undefined);
  return (
    <>
      {job.value && <Progress label="Progress of the run" share={share} />}
      <p class="hint" role="status">
        {job.value ? activity(job.value) : <Rest hasData={hasData} />}
      </p>
      {progress && (
        <p class="hint">
          {progress.trying ? `Trying ${progress.trying}` : `Iteration ${count(progress.iteration)}`}{" "}
          · {duration(progress.seconds)}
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

function Rest({ hasData }: { hasData: boolean }) {
  const run = finished.value;
  if (run) {
    return (
      <>
        {runName(run)} is ready. <a href="#results">See how it did</a>
      </>
    );
  }
  if (!hasData) return "Choose data first.";
  const { validation } = settingsOf(algorithm.value);
  if (typeof validation === "number") return `${percent(validation)} of the rows are held out.`;
  return algorithm.value === "auto"
    ? "Rows are held out to score it fairly."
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
