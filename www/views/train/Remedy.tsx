import { loaded, reread } from "../../state/data";
import type { Problem } from "../../state/problem";
import { columnNames, leftOut, roles, setColumnsUsed, setOption } from "../../state/setup";
import { busy, startRun } from "../../state/training";
import { someOf } from "../../text/format";
import { optionLabel } from "../../text/words";
import { ReadRemedy } from "../data/ReadForm";

const CURED_BY_LEAVING_OUT = ["leak", "identifier", "constantColumn"];

/** The ways to settle an error or a warning about training, on the data that is loaded. */
export function TrainRemedy({ problem }: { problem: Problem }) {
  const data = loaded.value;
  const { code = "", option, columns = [] } = problem;
  if (!data) return null;
  if (code === "dataLost") {
    return (
      <button type="button" class="small" onClick={() => reread(data, {})}>
        Read the file again
      </button>
    );
  }
  if (code === "tooFewRows" && option === "validation") {
    const useAll = () => {
      setOption("validation", 0);
      startRun();
    };
    return (
      <button type="button" class="small" onClick={useAll}>
        Learn from every row
      </button>
    );
  }
  if (CURED_BY_LEAVING_OUT.includes(code) || option === "ignore") {
    const known = columns.filter(
      (name) => columnNames.value.includes(name) && !roles.value.has(name),
    );
    const gone = new Set([...known, ...leftOut.value, ...roles.value.keys()]);
    if (known.length === 0 || columnNames.value.every((name) => gone.has(name))) return null;
    if (known.every((name) => leftOut.value.includes(name))) {
      return <RunAgain />;
    }
    return (
      <button type="button" class="small" onClick={() => setColumnsUsed(known, false)}>
        Leave out {someOf(known)}
      </button>
    );
  }
  if (option && settingNamed(option)) {
    return (
      <button type="button" class="small" onClick={() => showSetting(option)}>
        Change “{optionLabel(option)}”
      </button>
    );
  }
  return (
    <ReadRemedy
      problem={problem}
      read={data.read}
      dataset={data.dataset}
      onChange={(changes) => reread(data, changes)}
    />
  );
}

function RunAgain() {
  return (
    <>
      <span class="hint">Left out of the next run.</span>
      <button type="button" class="small" disabled={busy.value} onClick={startRun}>
        Run again
      </button>
    </>
  );
}

function settingNamed(name: string): HTMLElement | null {
  return document.querySelector(`#train [name="${CSS.escape(name)}"]`);
}

function showSetting(name: string): void {
  const control = settingNamed(name);
  control?.closest("details")?.setAttribute("open", "");
  control?.focus();
}
