import { useState } from "preact/hooks";
import type { Model } from "tabfit";
import { type Problem, toProblem } from "../../state/problem";
import { MODEL_EXTENSION } from "../../state/runs";
import type { Run } from "../../storage/shapes";
import { codeFor } from "../../text/code";
import { withoutExtension } from "../../text/format";
import { Callout } from "../common/Callout";
import { download } from "../common/download";
import { Scroller } from "../common/Scroller";
import { TrainRemedy } from "../train/Remedy";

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
    write: (model: Model) => model.export("lightgbm"),
  },
];

export function TakeAway({ run, model }: { run: Run; model: Model }) {
  const [problem, setProblem] = useState<Problem | undefined>(undefined);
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
              <button type="button" onClick={() => save(format)}>
                {format.label}
              </button>
              <p class="hint">{format.use}</p>
            </div>
          ))}
        </div>
        {problem && (
          <Callout tone="error" message={problem.message}>
            <TrainRemedy problem={problem} />
          </Callout>
        )}
      </div>
      <Code code={codeFor(run)} />
    </div>
  );
}

function Code({ code }: { code: string }) {
  const [outcome, setOutcome] = useState("");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(code);
      setOutcome("Copied.");
    } catch {
      setOutcome("The browser would not copy it. Select the code and copy it by hand.");
    }
  };
  return (
    <div class="panel">
      <h3>Repeat this run in Node</h3>
      <Scroller label="Code">
        <pre>{code}</pre>
      </Scroller>
      <div class="row">
        <button type="button" onClick={copy}>
          Copy the code
        </button>
        <p class="hint" role="status">
          {outcome}
        </p>
      </div>
    </div>
  );
}
