import { useEffect, useState } from "preact/hooks";
import type { Model } from "tabfit";
import { type Problem, toProblem } from "../../state/problem";
import { dataOf, MODEL_EXTENSION } from "../../state/runs";
import type { Run } from "../../storage/shapes";
import { codeFor, isImported } from "../../text/code";
import { withoutExtension } from "../../text/format";
import { Callout } from "../common/Callout";
import { download } from "../common/download";
import { useAsync } from "../common/hooks";
import { Scroller } from "../common/Scroller";
import { TrainRemedy } from "../train/Remedy";

/** Rows that are in no file stand in the code itself, up to this size. */
const MOST_BYTES_IN_CODE = 100_000;

const FORMATS = [
  {
    label: "Download model",
    use: "Opens here, and in the tabfit package.",
    extension: MODEL_EXTENSION,
    write: (model: Model) => model.save(),
  },
  {
    label: "Export to ONNX",
    use: "Runs in Python, Java, C# and more.",
    extension: ".onnx",
    write: (model: Model) => model.export("onnx"),
  },
  {
    label: "Export to LightGBM",
    use: "Trees only. LightGBM can train them further.",
    extension: ".lightgbm.txt",
    lacksThreshold: true,
    write: (model: Model) => model.export("lightgbm"),
  },
];

export function TakeAway({ run, model, stale }: { run: Run; model: Model; stale: boolean }) {
  const [problem, setProblem] = useState<Problem | undefined>(undefined);
  const hasOwnThreshold = (model.threshold ?? 0.5) !== 0.5;
  const save = async ({ extension, write }: (typeof FORMATS)[number]) => {
    setProblem(undefined);
    try {
      download(`${withoutExtension(run.fileName)}-${run.number}${extension}`, await write(model));
    } catch (error) {
      setProblem(toProblem(error));
    }
  };
  return (
    <div class="part panels">
      <div class="panel">
        <h3>Take the model with you</h3>
        <div class="formats">
          {FORMATS.map((format) => (
            <div key={format.label}>
              <button type="button" disabled={stale} onClick={() => save(format)}>
                {format.label}
              </button>
              <p class="hint">
                {format.use}
                {format.lacksThreshold &&
                  hasOwnThreshold &&
                  ` It gives the probability of “${model.classes?.[1]}”, and cannot hold your threshold.`}
              </p>
            </div>
          ))}
        </div>
        {problem && (
          <Callout tone="error" message={problem.message}>
            <TrainRemedy problem={problem} run={run} />
          </Callout>
        )}
      </div>
      <Code run={run} stale={stale} />
    </div>
  );
}

function Code({ run, stale }: { run: Run; stale: boolean }) {
  const unsaved = run.data?.notOnDisk ? dataOf(run)?.contents : undefined;
  const { value: rows } = useAsync(
    async () => (unsaved && unsaved.size <= MOST_BYTES_IN_CODE ? unsaved.text() : undefined),
    [unsaved],
  );
  const code = codeFor(run, rows);
  const [outcome, setOutcome] = useState("");
  useEffect(() => setOutcome(""), [code]);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(code);
      setOutcome("Copied.");
    } catch {
      setOutcome("The browser would not copy it. Select the code and copy it by hand.");
    }
  };
  return (
    <div class="panel code">
      <h3>{isImported(run) ? "Use this model in Node" : "Repeat this run in Node"}</h3>
      <Scroller label="Code">
        <pre>{code}</pre>
      </Scroller>
      <div class="row">
        <button type="button" disabled={stale} onClick={copy}>
          Copy the code
        </button>
        {unsaved && rows === undefined && (
          <button type="button" onClick={() => download(run.fileName, unsaved)}>
            Download the rows
          </button>
        )}
        <p class="hint" role="status">
          {outcome}
        </p>
      </div>
    </div>
  );
}
