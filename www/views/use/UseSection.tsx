import { openModelFile, selected } from "../../state/runs";
import type { Run } from "../../storage/shapes";
import { decisionText } from "../../text/scores";
import { FileButton } from "../common/controls";
import { Section } from "../common/Section";
import { useModel } from "../results/useModel";
import { ScoreFile } from "./ScoreFile";
import { TakeAway } from "./TakeAway";
import { WhatIf } from "./WhatIf";

export function UseSection() {
  const run = selected.value;
  return (
    <Section
      step="Use"
      awaiting={run ? undefined : "Predict new rows, and take the model with you."}
      aside={<FileButton label="Open a saved model" onFile={openModelFile} />}
    >
      {run && <Uses key={run.id} run={run} />}
    </Section>
  );
}

function Uses({ run }: { run: Run }) {
  const { model, problem, stale } = useModel(run);
  if (!model) return <p class="muted">{problem?.message ?? "Loading the model…"}</p>;
  const { positive, threshold } = model;
  return (
    <>
      {positive !== undefined && threshold !== undefined && (
        <p class="decision">
          {decisionText(positive, threshold)} So does everything below.{" "}
          <a href="#threshold">Change the threshold</a>
        </p>
      )}
      <ScoreFile run={run} model={model} stale={stale} />
      <WhatIf model={model} />
      <TakeAway run={run} model={model} stale={stale} />
    </>
  );
}
