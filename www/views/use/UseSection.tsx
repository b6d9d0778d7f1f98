import { modelOf, openModelFile, selected } from "../../state/runs";
import type { Run } from "../../storage/shapes";
import { FileButton } from "../common/controls";
import { useAsync } from "../common/hooks";
import { Section } from "../common/Section";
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
  const { value: model, problem } = useAsync(() => modelOf(run), [run]);
  if (!model) return <p class="muted">{problem?.message ?? "Loading the model…"}</p>;
  return (
    <>
      <ScoreFile run={run} model={model} />
      <WhatIf run={run} model={model} />
      <TakeAway run={run} model={model} />
    </>
  );
}
