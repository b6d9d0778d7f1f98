import type { ReadSettings } from "tabfit";
import { attempt, hasColumns, type Loaded, loaded, reread } from "../../state/data";
import { forgetFile, keepFile, keptFile } from "../../state/kept-file";
import { fileSize, plural } from "../../text/format";
import { FORMAT_NAMES } from "../../text/words";
import { Warnings } from "../common/Callout";
import { Checkbox } from "../common/controls";
import { download } from "../common/download";
import { Section } from "../common/Section";
import { Chooser } from "./Chooser";
import { Preview, SparsePreview } from "./Preview";
import { ReadForm, ReadRemedy } from "./ReadForm";
import { Reading } from "./Reading";

export function DataSection() {
  return (
    <Section step="Data">
      <Chooser compact={!!loaded.value} />
      <Attempted />
      {loaded.value && <Table data={loaded.value} />}
      <OtherKeptFile />
    </Section>
  );
}

/** Apart, so that progress redraws nothing else. */
function Attempted() {
  return attempt.value ? <Reading attempt={attempt.value} /> : null;
}

function Table({ data }: { data: Loaded }) {
  const { file, contents, dataset, read } = data;
  const isTable = hasColumns(dataset);
  const correct = (changes: ReadSettings) => reread(data, changes);
  const facts = [
    plural(dataset.rows, "row"),
    isTable && plural(dataset.columns.length, "column"),
    FORMAT_NAMES[dataset.format],
    dataset.sheets && `sheet “${dataset.read.sheet}”`,
    fileSize(contents.size),
  ];
  return (
    <>
      <div class="row file">
        <h3>{file.name}</h3>
        <p class="muted facts">{facts.filter(Boolean).join(" · ")}</p>
        <Checkbox
          checked={keptFile.value?.contents === contents}
          onChange={(keep) => (keep ? keepFile(data) : forgetFile())}
        >
          Keep this file in the browser
        </Checkbox>
      </div>
      {file.credit && (
        <p class="hint">
          {file.credit}{" "}
          <button type="button" class="link" onClick={() => download(file.name, contents)}>
            Save the sample
          </button>
        </p>
      )}
      <Warnings
        warnings={dataset.warnings}
        remedy={(warning) => (
          <ReadRemedy problem={warning} read={read} dataset={dataset} onChange={correct} />
        )}
      />
      {isTable ? <Preview data={data} /> : <SparsePreview data={data} />}
      <ReadForm read={read} dataset={dataset} onChange={correct} />
    </>
  );
}

/** A kept file that is not the one on show can still be deleted. */
function OtherKeptFile() {
  const kept = keptFile.value;
  if (!kept || kept.contents === loaded.value?.contents) return null;
  return (
    <p class="hint">
      {kept.name} is kept in this browser, and opens when you come back.{" "}
      <button type="button" class="link" onClick={forgetFile}>
        Delete it
      </button>
    </p>
  );
}
