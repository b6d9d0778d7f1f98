import { fileOf, SAMPLES, type Sample } from "../../samples";
import { openFile } from "../../state/data";
import { draft, openText } from "../../state/intake";
import { busy, startRun } from "../../state/training";
import { Field, FileButton } from "../common/controls";
import { openAnyFile } from "./DropAnywhere";

function trySample(sample: Sample): void {
  openFile(fileOf(sample));
  startRun();
}

/** The ways in: a file, pasted text or a sample. Once there is data, they shrink to one line. */
export function Chooser({ compact }: { compact: boolean }) {
  const pasting = draft.value !== undefined;
  const toggle = () => {
    draft.value = pasting ? undefined : "";
  };
  return (
    <div class={compact ? "chooser compact" : "chooser"}>
      <div class="dropzone">
        {!compact && <p class="headline">From a spreadsheet to predictions you can trust</p>}
        {!compact && (
          <p class="muted">
            Drop an Excel, CSV, JSON, Parquet, Arrow, Vowpal Wabbit or LibSVM file anywhere on this
            page. It is read on this device, and never leaves it.
          </p>
        )}
        <div class="row">
          <FileButton label="Choose a data file" primary={!compact} onFile={openAnyFile} />
          <button type="button" aria-expanded={pasting} onClick={toggle}>
            Paste rows
          </button>
        </div>
      </div>
      <div class="samples">
        <p class="muted">{compact ? "Samples:" : "Or see it work on a sample, in one click:"}</p>
        {SAMPLES.map((sample) => (
          <button
            key={sample.name}
            type="button"
            disabled={busy.value}
            onClick={() => trySample(sample)}
          >
            <strong>{sample.title}</strong>
            <span class="tag">{sample.synthetic ? "Synthetic" : "Real data"}</span>
            <span class="muted">{sample.summary}</span>
          </button>
        ))}
      </div>
      {pasting && <PasteBox />}
    </div>
  );
}

function PasteBox() {
  const text = draft.value ?? "";
  return (
    <div class="paste">
      <Field label="Rows to read" hint="Copy cells from a spreadsheet, with their headings.">
        {(attributes) => (
          <textarea
            {...attributes}
            rows={5}
            wrap="off"
            spellcheck={false}
            value={text}
            onInput={(event) => {
              draft.value = event.currentTarget.value;
            }}
          />
        )}
      </Field>
      <button type="button" disabled={text.trim() === ""} onClick={() => openText(text)}>
        Read these rows
      </button>
    </div>
  );
}
