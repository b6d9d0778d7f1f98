import { batch } from "@preact/signals";
import type { Algorithm, TrainSettings } from "tabfit";
import { correct, corrections, loaded } from "../../state/data";
import { canRepeat } from "../../state/plans";
import type { Problem } from "../../state/problem";
import { specOf, takes, valueIn } from "../../state/schema";
import {
  algorithm,
  applies,
  columnNames,
  leftOut,
  roles,
  setColumnsUsed,
  setOption,
  settings,
  task,
} from "../../state/setup";
import { busy, runAgain, startRun } from "../../state/training";
import type { Run } from "../../storage/shapes";
import { someOf } from "../../text/format";
import { mentionsIn } from "../../text/messages";
import { optionLabel, valueName } from "../../text/words";
import { ReadRemedy } from "../data/ReadRemedy";
import { hasField, showSetting } from "./Settings";

const CURED_BY_LEAVING_OUT = ["leak", "identifier", "constantColumn"];

interface Props {
  problem: Problem;
  /** The run that it is about. Without one, it is about the form. */
  run?: Run;
  /** The options that were refused. */
  options?: TrainSettings;
}

/** The ways to settle an error or a warning about training, on the data that is loaded. */
export function TrainRemedy({ problem, run, options = run?.options }: Props) {
  const data = loaded.value;
  const { code = "", option } = problem;
  if (!data || (run && !canRepeat(run))) return null;
  if (code === "dataLost") return <Action text="Read the file again" act={() => correct({})} />;
  if (CURED_BY_LEAVING_OUT.includes(code) || option === "ignore") {
    return <LeaveOut problem={problem} run={run} />;
  }
  const apply = (changes: TrainSettings) => {
    batch(() => {
      for (const [name, value] of Object.entries(changes)) setOption(name, value);
    });
    if (run) runAgain(run, changes.validation === 0 ? { validation: undefined } : changes);
    else if (options) startRun();
  };
  const used = { loss: run?.loss ?? task.value?.loss, ...(options ?? settings.value) };
  const offers = offersFor(problem, used as TrainSettings);
  const verb = run ? "Run again with" : options ? "Train with" : "Use";
  const show = (name: string) => {
    if (!applies(name, settings.value) && used.algorithm) algorithm.value = used.algorithm;
    showSetting(name);
  };
  return (
    <>
      {code === "tooFewRows" && option === "validation" && (
        <Action text="Learn from every row" act={() => apply({ validation: 0 })} />
      )}
      {offers.map(({ text, changes }) => (
        <Action key={text} text={`${verb} ${text}`} act={() => apply(changes)} />
      ))}
      {option && hasField(option, used as TrainSettings) && (
        <button type="button" class="small" onClick={() => show(option)}>
          Change “{optionLabel(option)}”
        </button>
      )}
      <ReadRemedy
        problem={problem}
        read={corrections.value}
        dataset={data.dataset}
        onChange={correct}
      />
    </>
  );
}

/** The values that a message advises for options of training, where the run had others. */
function offersFor({ message }: Problem, used: TrainSettings) {
  const advised = mentionsIn(message).filter(
    ({ option, value }) => specOf(option) && value !== undefined && value !== valueIn(used, option),
  );
  const offers = advised.map(({ option, value }) => {
    const spec = specOf(option);
    const name = valueName(value, spec);
    const isTaken = takes(used.algorithm ?? "auto", option);
    const needed: { algorithm?: Algorithm } = isTaken ? {} : { algorithm: spec?.algorithms[0] };
    const text = option === "algorithm" ? name : `${optionLabel(option)}: ${name}`;
    return { text, changes: { ...needed, [option]: value } as TrainSettings };
  });
  // An algorithm that is named for the sake of one of its options does nothing alone.
  const isPartOfAnother = (offer: (typeof offers)[number]) =>
    offers.some(({ text, changes }) => text !== offer.text && changes.algorithm === offer.text);
  const wanted = offers.filter((offer) => !isPartOfAnother(offer));
  return [...new Map(wanted.map((offer) => [offer.text, offer])).values()];
}

function LeaveOut({ problem: { columns = [] }, run }: Props) {
  const known = columns.filter(
    (name) => columnNames.value.includes(name) && !roles.value.has(name),
  );
  const gone = new Set([...known, ...leftOut.value, ...roles.value.keys()]);
  if (known.length === 0 || columnNames.value.every((name) => gone.has(name))) return null;
  if (!known.every((name) => leftOut.value.includes(name))) {
    return (
      <button type="button" class="small" onClick={() => setColumnsUsed(known, false)}>
        Leave out {someOf(known)}
      </button>
    );
  }
  const again = () => {
    if (!run) return startRun();
    // Its other warnings may have had columns left out too.
    const warned = new Set(run.warnings.flatMap(({ columns }) => columns ?? []));
    const unticked = leftOut.value.filter((name) => warned.has(name));
    const ignore = [...new Set([...(run.options.ignore ?? []), ...unticked, ...known])];
    const directions = Object.entries(run.options.monotone ?? {});
    const kept = directions.filter(([name]) => !ignore.includes(name));
    return runAgain(run, { ignore, monotone: kept.length ? Object.fromEntries(kept) : undefined });
  };
  return (
    <>
      <span class="hint">Left out of the next run.</span>
      <Action text="Run again" act={again} />
    </>
  );
}

function Action({ text, act }: { text: string; act: () => void }) {
  return (
    <button type="button" class="small" disabled={busy.value} onClick={act}>
      {text}
    </button>
  );
}
