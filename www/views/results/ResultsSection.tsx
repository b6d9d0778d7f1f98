import type { AutoReport, Metrics, Model } from "tabfit";
import { loaded } from "../../state/data";
import { dataOf, modelOf, selected } from "../../state/runs";
import type { Run } from "../../storage/shapes";
import { figure, percent, plural } from "../../text/format";
import { runName } from "../../text/words";
import { Callout, Warnings } from "../common/Callout";
import { useAsync } from "../common/hooks";
import { Section } from "../common/Section";
import { TrainRemedy } from "../train/Remedy";
import { ManyClasses } from "./Confusion";
import { Influence } from "./Influence";
import { RegressionPlots } from "./RegressionPlots";
import { Scores } from "./Scores";
import { TwoClasses } from "./TwoClasses";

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
      {loaded.value && run.data && !dataOf(run) && <span class="tag">Not the open file</span>}
    </>
  );
}

function Results({ run }: { run: Run }) {
  const { value: model, problem } = useAsync(() => modelOf(run), [run]);
  const { heldOut } = run;
  return (
    <>
      {heldOut ? (
        <Scores metrics={heldOut} rows={scoredRows(heldOut, run)} />
      ) : (
        <Callout
          tone="note"
          title="No held-out scores."
          message="This model learned from every row. To see how good it is, score a file that has the answers under Use, or train with rows held out."
        />
      )}
      <Checks run={run} />
      {problem && <Callout tone="error" message={problem.message} />}
      {model && (
        <div class="panels">
          {heldOut && <Errors metrics={heldOut} model={model} />}
          <Influence model={model} />
          {run.report && <Report report={run.report} />}
        </div>
      )}
    </>
  );
}

function scoredRows({ rows }: Metrics, { data }: Run): string {
  const byFolds = rows === data?.rows;
  return byFolds ? `${plural(rows, "row")}, each held out in turn` : plural(rows, "held-out row");
}

function Errors({ metrics, model: { classes } }: { metrics: Metrics; model: Model }) {
  if (!classes) return <RegressionPlots metrics={metrics} />;
  const names = classes.map(String);
  if (names.length === 2 && metrics.roc?.length)
    return <TwoClasses metrics={metrics} classes={names} />;
  return metrics.confusion ? <ManyClasses counts={metrics.confusion} classes={names} /> : null;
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
        remedy={(warning) => <TrainRemedy problem={warning} run={run} />}
      />
    </div>
  );
}

function Report({ report }: { report: AutoReport }) {
  return (
    <div class="panel">
      <h3>What auto chose</h3>
      <p class="hint">{report.summary}</p>
      <table class="list" aria-label="Models that auto tried">
        <thead>
          <tr>
            <th scope="col">Model</th>
            <th scope="col" class="number">
              Loss
            </th>
            <th scope="col" class="number">
              Share
            </th>
          </tr>
        </thead>
        <tbody>
          {report.members.map(({ name, loss, weight }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td class="number">{figure(loss)}</td>
              <td class="number">{percent(weight)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
