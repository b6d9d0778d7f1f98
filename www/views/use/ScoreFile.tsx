import { useState } from "preact/hooks";
import type { Model, ReadSettings } from "tabfit";
import { withChanges } from "../../state/choices";
import { hasProbabilities, type Scored, scoreFile } from "../../state/scoring";
import type { Run } from "../../storage/shapes";
import { alignedPercent, figure, plural, withoutExtension } from "../../text/format";
import { runName } from "../../text/words";
import { Callout, Warnings } from "../common/Callout";
import { FileButton } from "../common/controls";
import { download } from "../common/download";
import { useAsync } from "../common/hooks";
import { Progress } from "../common/Progress";
import { Sheet } from "../common/Sheet";
import { ReadForm } from "../data/ReadForm";
import { ReadRemedy } from "../data/ReadRemedy";
import { Scores } from "../results/Scores";

const PREVIEW_COLUMNS = 12;

export function ScoreFile({ run, model }: { run: Run; model: Model }) {
  const [chosen, setChosen] = useState<{ file: File; read: ReadSettings } | undefined>(undefined);
  return (
    <div class="part">
      <div class="row spread">
        <div>
          <h3>Score a file</h3>
          <p class="hint">
            Give {runName(run)} a file with the same columns, and get it back with predictions
            added.
          </p>
        </div>
        <FileButton
          label="Choose a file to score"
          onFile={(file) => setChosen({ file, read: {} })}
        />
      </div>
      {chosen && (
        <Scoring
          model={model}
          {...chosen}
          onChange={(changes) => setChosen({ ...chosen, read: withChanges(chosen.read, changes) })}
          onCancel={() => setChosen(undefined)}
        />
      )}
    </div>
  );
}

interface ScoringProps {
  model: Model;
  file: File;
  read: ReadSettings;
  onChange: (changes: ReadSettings) => void;
  onCancel: () => void;
}

function Scoring({ model, file, read, onChange, onCancel }: ScoringProps) {
  const { busy, value, problem } = useAsync(
    (signal) => scoreFile(model, file, read, signal),
    [file, read],
  );
  if (problem) {
    return (
      <Callout tone="error" title={`${file.name} was not scored.`} message={problem.message}>
        <ReadRemedy problem={problem} read={read} onChange={onChange} />
        <ReadForm read={read} onChange={onChange} />
      </Callout>
    );
  }
  if (busy || !value) {
    return (
      <div class="row reading">
        <p>
          Scoring <strong>{file.name}</strong>
        </p>
        <button type="button" class="small" onClick={onCancel}>
          Cancel
        </button>
        <Progress label="Scoring" />
      </div>
    );
  }
  return (
    <>
      <Warnings
        warnings={value.warnings}
        remedy={(warning) => <ReadRemedy problem={warning} read={read} onChange={onChange} />}
      />
      <FirstPredictions model={model} scored={value} />
      <div class="row">
        <button
          type="button"
          class="primary"
          onClick={() => download(`${withoutExtension(file.name)}-predictions.csv`, value.csv)}
        >
          Download predictions
        </button>
        <p class="muted" role="status">{`${plural(value.rows, "row")} of ${file.name}`}</p>
      </div>
      {value.metrics && (
        <Scores
          metrics={value.metrics}
          rows={`${plural(value.metrics.rows, "row")} of this file`}
        />
      )}
    </>
  );
}

/** The predictions come first here, where a wide file would push them out of sight. */
function FirstPredictions({ model, scored }: { model: Model; scored: Scored }) {
  const added = hasProbabilities(model) ? ["Prediction", "Probability"] : ["Prediction"];
  const rows = scored.preview.map(({ cells, prediction, probability }) => [
    model.classes ? prediction : figure(Number(prediction)),
    ...(probability === undefined ? [] : [alignedPercent(probability)]),
    ...cells,
  ]);
  return (
    <Sheet
      label="The first predictions"
      columns={[...added, ...scored.columns.slice(0, PREVIEW_COLUMNS)]}
      rows={rows}
      marked={added.length}
    />
  );
}
