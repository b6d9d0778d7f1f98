import type { RunPlan } from "../../state/runs";
import { algorithm, settings } from "../../state/setup";
import { finished, type Job, job } from "../../state/training";
import { count, duration, percent } from "../../text/format";
import { methodName, runName } from "../../text/words";
import { Progress } from "../common/Progress";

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
  if (!live) return "Waiting for the file to be read…";
  if (stopping) return `Stopping, and keeping ${keptOnStop(live)}…`;
  const name = methodName(live.options);
  const work = turn ? `Racing ${name}, ${turn.at} of ${turn.of}` : `Training ${name}`;
  return `${work}… Stop keeps ${keptOnStop(live)}.`;
}

/** Only early stopping knows which model was the best. */
function keptOnStop({ options: { algorithm, validation, earlyStopping }, updates }: RunPlan) {
  const holdsOut = validation !== undefined || (algorithm === "auto" && updates === undefined);
  return holdsOut && earlyStopping !== false ? "the best model so far" : "the latest model";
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
  const { validation } = settings.value;
  if (validation !== undefined) {
    const isShare = validation > 0 && validation < 1;
    return isShare ? `${percent(validation)} of the rows are held out.` : "";
  }
  return algorithm.value === "auto"
    ? "Rows are held out to score it fairly."
    : "No rows are held out.";
}
