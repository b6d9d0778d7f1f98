import type { Metrics, Model } from "tabfit";
import { loaded } from "../../state/data";
import { isPenalised, isRegression } from "../../state/effects";
import { dataOf, selected } from "../../state/runs";
import type { Run } from "../../storage/shapes";
import { isImported } from "../../text/code";
import { plural } from "../../text/format";
import { subjectOf } from "../../text/scores";
import { runName } from "../../text/words";
import { Callout, Warnings } from "../common/Callout";
import { Section } from "../common/Section";
import { TrainRemedy } from "../train/Remedy";
import { AutoChoice } from "./AutoChoice";
import { ManyClasses } from "./Confusion";
import { Effects } from "./Effects";
import { Inference } from "./Inference";
import { Influence } from "./Influence";
import { Path } from "./Path";
import { RegressionPlots } from "./RegressionPlots";
import { Provenance, ReportButtons, useAwaited } from "./Report";
import { Scores } from "./Scores";
import { TwoClasses } from "./TwoClasses";
import { useModel } from "./useModel";

export function ResultsSection() {
  const run = selected.value;
  if (!run) {
    return (
      <Section
        step="Results"
        awaiting="See how it does on rows that it has not learned from, and why."
      />
    );
  }
  return (
    <Section step="Results" aside={<Source run={run} />}>
      <Results key={run.id} run={run} />
    </Section>
  );
}

function Source({ run }: { run: Run }) {
  return (
    <>
      <p class="muted">{`${runName(run)} · ${run.fileName}`}</p>
      {loaded.value && run.data && !dataOf(run) && (
        <span class="tag screen-only">Not the open file</span>
      )}
      <ReportButtons run={run} />
    </>
  );
}

function Results({ run }: { run: Run }) {
  const { model, problem, stale } = useModel(run);
  useAwaited(stale && !problem);
  const { heldOut } = run;
  const subject = model ? subjectOf(model) : { times: run.times };
  return (
    <>
      {heldOut ? (
        <Scores metrics={heldOut} subject={subject} rows={scoredRows(heldOut, run)} />
      ) : (
        <Callout tone="note" title="No held-out scores." message={whyNoScores(run)} />
      )}
      {!(isImported(run) && run.warnings.length === 0) && <Checks run={run} />}
      {problem && <Callout tone="error" message={problem.message} />}
      {model && <Panels run={run} model={model} />}
    </>
  );
}

function whyNoScores(run: Run): string {
  return isImported(run)
    ? "A model file of another tool holds none. Under Use, it predicts and gives its reasons."
    : "This model learned from every row. To see how good it is, score a file that has the answers under Use, or train with rows held out.";
}

function scoredRows({ rows }: Metrics, { data }: Run): string {
  const byFolds = rows === data?.rows;
  return byFolds ? `${plural(rows, "row")}, each held out in turn` : plural(rows, "held-out row");
}

function Panels({ run, model }: { run: Run; model: Model }) {
  const data = dataOf(run);
  return (
    <div class="panels">
      <Errors run={run} model={model} />
      <Influence run={run} model={model} />
      {model.path && <Path model={model} path={model.path} />}
      {run.report && run.report.members.length > 0 && <AutoChoice report={run.report} />}
      {data && !run.updates && isRegression(model) && !isPenalised(model) && (
        <Inference run={run} model={model} data={data} />
      )}
      <Effects run={run} model={model} />
      <Provenance run={run} />
    </div>
  );
}

function Errors({ run, model }: { run: Run; model: Model }) {
  const { classes, times } = subjectOf(model);
  const { heldOut } = run;
  if (classes?.length === 2) return <TwoClasses run={run} model={model} />;
  if (!heldOut) return null;
  if (!classes) return <RegressionPlots metrics={heldOut} times={times} />;
  const { confusion, rows } = heldOut;
  return confusion ? (
    <ManyClasses counts={confusion} classes={classes.map(String)} rows={rows} />
  ) : null;
}

function Checks({ run }: { run: Run }) {
  return (
    <div class="checks">
      <h3>Data checks</h3>
      {run.warnings.length === 0 && (
        <p class="muted">The checks for leaks, identifiers and rare classes found nothing.</p>
      )}
      <Warnings
        warnings={run.warnings}
        remedy={(warning) =>
          warning.option === "threshold" ? (
            <a href="#threshold">Change the threshold</a>
          ) : (
            <TrainRemedy problem={warning} run={run} />
          )
        }
      />
    </div>
  );
}
