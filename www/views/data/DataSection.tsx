import { choices } from "../../state/choices";
import {
  attempt,
  correct,
  corrections,
  type Loaded,
  loaded,
  reopen,
  startAfresh,
} from "../../state/data";
import { forgetFile, isKept, keepFile, keptFile } from "../../state/kept-file";
import { hasColumns } from "../../state/reading";
import { fileSize, plural } from "../../text/format";
import { FORMAT_NAMES } from "../../text/words";
import { Callout, Warnings } from "../common/Callout";
import { Checkbox, Select } from "../common/controls";
import { download } from "../common/download";
import { Section } from "../common/Section";
import { Chooser } from "./Chooser";
import { Preview, SparsePreview } from "./Preview";
import { ReadForm } from "./ReadForm";
import { Reading } from "./Reading";
import { ReadRemedy } from "./ReadRemedy";

export function DataSection() {
  return (
    <Section step="Data">
      <Chooser compact={!!loaded.value} />
      <Attempted />
      {loaded.value && <Table key={loaded.value.file} data={loaded.value} />}
      <OtherKeptFile />
    </Section>
  );
}

/** Apart, so that progress redraws nothing else. */
function Attempted() {
  return attempt.value ? <Reading attempt={attempt.value} /> : null;
}

function Table({ data }: { data: Loaded }) {
  const { file, contents, dataset } = data;
  const read = corrections.value;
  const isTable = hasColumns(dataset);
  const facts = [
    plural(dataset.rows, "row"),
    isTable && plural(dataset.columns.length, "column"),
    FORMAT_NAMES[dataset.format],
    fileSize(contents.size),
  ];
  return (
    <>
      <div class="row file">
        <h3>{file.name}</h3>
        <Sheets data={data} />
        <p class="muted facts">{facts.filter(Boolean).join(" · ")}</p>
        <Checkbox
          checked={isKept.value}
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
      <Replaced data={data} />
      <Warnings
        warnings={dataset.warnings}
        remedy={(warning) => (
          <ReadRemedy problem={warning} read={read} dataset={dataset} onChange={correct} />
        )}
      />
      <RowsLeftOut />
      {isTable ? <Preview key={dataset.read.sheet} data={data} /> : <SparsePreview data={data} />}
      <ReadForm read={read} dataset={dataset} onChange={correct} />
    </>
  );
}

function Sheets({ data: { dataset } }: { data: Loaded }) {
  const { sheets = [], read } = dataset;
  if (sheets.length < 2) return null;
  return (
    <Select
      aria-label="Sheet"
      value={String(corrections.value.sheet ?? read.sheet)}
      choices={sheets.map((name) => ({ value: name, text: `Sheet: ${name}` }))}
      onChange={(sheet) => correct({ sheet })}
    />
  );
}

/** What became of the data that was open before, and the ways back. */
function Replaced({ data }: { data: Loaded }) {
  const { replaced, inherits, file } = data;
  if (!replaced) return null;
  const name = replaced.file === file ? "another sheet" : replaced.file.name;
  return (
    <p class="hint history">
      It replaced {name}
      {inherits ? ", whose columns it has, and took your choices for them." : "."}{" "}
      <button type="button" class="link" onClick={() => reopen(replaced)}>
        Undo and go back
      </button>{" "}
      {inherits && (
        <button type="button" class="link" onClick={() => startAfresh(data)}>
          Drop those choices
        </button>
      )}
    </p>
  );
}

/** The preview shows only the first rows, so nothing else would tell of these. */
function RowsLeftOut() {
  const rows = choices.value.read.skipFooter;
  if (!rows) return null;
  const message = rows > 1 ? `The last ${plural(rows, "row")} are` : "The last row is";
  return (
    <Callout tone="note" message={`${message} left out.`}>
      <button type="button" class="small" onClick={() => correct({ skipFooter: undefined })}>
        Put {rows > 1 ? "them" : "it"} back
      </button>
    </Callout>
  );
}

/** A kept file that is not the one on show can still be deleted. */
function OtherKeptFile() {
  const kept = keptFile.value;
  if (!kept || isKept.value) return null;
  return (
    <p class="hint">
      {kept.name} is kept in this browser, and opens when you come back.{" "}
      {loaded.value && "Keeping another file replaces it. "}
      <button type="button" class="link" onClick={forgetFile}>
        Delete it
      </button>
    </p>
  );
}
