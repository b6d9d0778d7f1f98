import { useState } from "preact/hooks";
import type { Dataset, Model, ReadSettings } from "tabfit";
import { withChanges } from "../../state/choices";
import type { Problem } from "../../state/problem";
import { describeFile, level, type Request, scoreFile } from "../../state/scoring";
import type { Run } from "../../storage/shapes";
import { plural, withoutExtension } from "../../text/format";
import { subjectOf } from "../../text/scores";
import { runName } from "../../text/words";
import { Callout, Warnings } from "../common/Callout";
import { Checkbox, Field, FileButton, Select } from "../common/controls";
import { download } from "../common/download";
import { useAsync } from "../common/hooks";
import { Progress } from "../common/Progress";
import { ReadForm } from "../data/ReadForm";
import { ReadRemedy } from "../data/ReadRemedy";
import { Scores } from "../results/Scores";
import { FirstPredictions } from "./FirstPredictions";
import { Level } from "./Level";

const REASONS = 3;

export function ScoreFile({ run, model, stale }: { run: Run; model: Model; stale: boolean }) {
  const [chosen, setChosen] = useState<{ file: File; read: ReadSettings } | undefined>(undefined);
  const [encoding, setEncoding] = useState(run.data?.read.encoding);
  const [withInterval, setWithInterval] = useState(true);
  const [withReasons, setWithReasons] = useState(false);
  const extras = {
    interval: model.hasIntervals && withInterval ? level.value : undefined,
    reasons: withReasons ? REASONS : undefined,
  };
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
        <div class="row extras">
          {model.hasIntervals && (
            <div class="row">
              <Checkbox checked={withInterval} onChange={setWithInterval}>
                Add an interval
              </Checkbox>
              {withInterval && <Level label="Level of the file's intervals" />}
            </div>
          )}
          <Checkbox checked={withReasons} onChange={setWithReasons}>
            Add each row's reasons
          </Checkbox>
        </div>
      )}
      {chosen && (
        <Scoring
          model={model}
          stale={stale}
          request={{ ...chosen, encoding, sheet: run.data?.read.sheet, extras }}
          onChange={(changes) => {
            setChosen({ ...chosen, read: withChanges(chosen.read, changes) });
            setEncoding(changes.encoding ?? encoding);
          }}
          onCancel={() => setChosen(undefined)}
        />
      )}
    </div>
  );
}

interface ScoringProps {
  model: Model;
  stale: boolean;
  request: Request & { file: File };
  onChange: (changes: ReadSettings) => void;
  onCancel: () => void;
}

function Scoring({ model, stale, request, onChange, onCancel }: ScoringProps) {
  const { file, read, extras } = request;
  const inputs = [model, file, read, extras.interval, extras.reasons];
  const { value, problem } = useAsync(
    async (signal) => ({ inputs, ...(await scoreFile(model, request, signal)) }),
    inputs,
  );
  if (problem) return <Failure problem={problem} request={request} onChange={onChange} />;
  // What can be downloaded is always what is asked for on screen.
  if (stale || !value?.inputs.every((input, index) => input === inputs[index])) {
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
  const { dataset, warnings, preview, csv, metrics } = value;
  return (
    <>
      <Sheets dataset={dataset} read={read} onChange={onChange} />
      <Warnings
        warnings={warnings.filter(({ option }) => option !== "sheet")}
        remedy={(warning) => (
          <ReadRemedy problem={warning} read={read} dataset={dataset} onChange={onChange} />
        )}
      />
      <FirstPredictions model={model} preview={preview} />
      <div class="row">
        <button
          type="button"
          class="primary"
          onClick={() => download(`${withoutExtension(file.name)}-predictions.csv`, csv)}
        >
          Download predictions
        </button>
        <p class="muted" role="status">{`${plural(dataset.rows, "row")} of ${file.name}`}</p>
      </div>
      {metrics && (
        <Scores
          metrics={metrics}
          subject={subjectOf(model)}
          rows={`${plural(metrics.rows, "row")} of this file`}
        />
      )}
    </>
  );
}

type FailureProps = Pick<ScoringProps, "request" | "onChange"> & { problem: Problem };

function Failure({ problem, request, onChange }: FailureProps) {
  const { file, read } = request;
  const { value: dataset } = useAsync((signal) => describeFile(request, signal), [file]);
  return (
    <Callout tone="error" title={`${file.name} was not scored.`} message={problem.message}>
      <Sheets dataset={dataset} read={read} onChange={onChange} />
      <ReadRemedy problem={problem} read={read} dataset={dataset} onChange={onChange} />
      <ReadForm problem={problem} read={read} dataset={dataset} onChange={onChange} />
    </Callout>
  );
}

interface SheetsProps {
  dataset: Dataset | undefined;
  read: ReadSettings;
  onChange: (changes: ReadSettings) => void;
}

function Sheets({ dataset, read, onChange }: SheetsProps) {
  const { sheets = [] } = dataset ?? {};
  if (sheets.length < 2) return null;
  return (
    <div class="fields">
      <Field label="Sheet to score">
        {(attributes) => (
          <Select
            {...attributes}
            value={String(read.sheet ?? dataset?.read.sheet)}
            choices={sheets.map((name) => ({ value: name, text: name }))}
            onChange={(sheet) => onChange({ sheet })}
          />
        )}
      </Field>
    </div>
  );
}
