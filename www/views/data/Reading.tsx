import type { ReadSettings } from "tabfit";
import { type Attempt, cancelReading, loaded, reread } from "../../state/data";
import { fileSize, plural } from "../../text/format";
import { Callout } from "../common/Callout";
import { Progress } from "../common/Progress";
import { ReadForm, ReadRemedy } from "./ReadForm";

/** A file on its way in: its progress, or why it could not be read and what would help. */
export function Reading({ attempt }: { attempt: Attempt }) {
  const { file, read, progress, problem } = attempt;
  if (problem) {
    const correct = (changes: ReadSettings) => reread(attempt, changes);
    return (
      <Callout tone="error" title={`${file.name} was not read.`} message={problem.message}>
        <ReadRemedy problem={problem} read={read} onChange={correct} />
        <button type="button" class="small" onClick={cancelReading}>
          {loaded.value ? `Go on with ${loaded.value.file.name}` : "Dismiss"}
        </button>
        {problem.code !== "binaryFile" && <ReadForm read={read} onChange={correct} />}
      </Callout>
    );
  }
  const share = progress?.total ? progress.bytes / progress.total : undefined;
  return (
    <div class="row reading">
      <p>
        Reading <strong>{file.name}</strong>{" "}
        {progress && (
          <span class="muted">{`${fileSize(progress.bytes)} · ${plural(progress.rows, "row")}`}</span>
        )}
      </p>
      <button type="button" class="small" onClick={cancelReading}>
        Cancel
      </button>
      <Progress label="Reading" share={share} />
    </div>
  );
}
