import type { ReadSettings } from "tabfit";
import { type Attempt, cancelReading, loaded, retry } from "../../state/data";
import { FILE_CHANGED } from "../../state/problem";
import { fileSize, plural } from "../../text/format";
import { Callout } from "../common/Callout";
import { FileButton } from "../common/controls";
import { Progress } from "../common/Progress";
import { ReadForm } from "./ReadForm";
import { LeaveOutLastRow, ReadRemedy } from "./ReadRemedy";

/** A file on its way in: its progress, or why it could not be read and what would help. */
export function Reading({ attempt }: { attempt: Attempt }) {
  const { file, read, progress, problem } = attempt;
  if (problem) {
    const correct = (changes: ReadSettings) => retry(attempt, changes);
    const replace = (contents: File) =>
      retry({ ...attempt, file: { name: contents.name, contents } }, {});
    const sheets = loaded.value?.file === file ? loaded.value.dataset.sheets : undefined;
    const isMendable = problem !== FILE_CHANGED && problem.code !== "binaryFile";
    return (
      <Callout tone="error" title={`${file.name} was not read.`} message={problem.message}>
        <ReadRemedy problem={problem} read={read} sheets={sheets} onChange={correct} />
        {problem.code === "raggedRow" && (
          <LeaveOutLastRow contents={file.contents} read={read} onChange={correct} />
        )}
        {problem === FILE_CHANGED && <FileButton small label="Choose it again" onFile={replace} />}
        <button type="button" class="small" onClick={cancelReading}>
          {loaded.value ? `Go on with ${loaded.value.file.name}` : "Dismiss"}
        </button>
        {isMendable && <ReadForm read={read} problem={problem} onChange={correct} />}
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
