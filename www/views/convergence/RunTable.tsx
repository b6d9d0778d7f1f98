import { computed } from "@preact/signals";
import { useState } from "preact/hooks";
import { colourOf, comparable, plotted, setPlotted } from "../../state/comparison";
import { canUpdate } from "../../state/plans";
import { deleteRuns, runs, selected, selectedId, unstored } from "../../state/runs";
import { busy, startUpdate } from "../../state/training";
import type { Run } from "../../storage/shapes";
import { count, duration, figure, plural, precise, someOf } from "../../text/format";
import { scoresIn } from "../../text/scores";
import { optionLabel, runName, STOP_REASONS } from "../../text/words";
import { Checkbox, FileButton } from "../common/controls";
import { Scroller } from "../common/Scroller";
import { Swatch } from "../plot/Marks";

const RUNS_AT_FIRST = 8;
const HEADINGS = ["Score", "Held-out loss", "Objective", "Iterations", "Time"];

// As text, so that the table is redrawn only when they change and not with every progress.
const comparableIds = computed(() => comparable.value.map(({ id }) => id).join());
const plottedIds = computed(() => plotted.value.map(({ id }) => id).join());
const isAmong = (ids: string, id: string) => ids.split(",").includes(id);

const scoredApart = computed(() => {
  const scored = runs.value.filter(({ id, heldOut }) => heldOut && isAmong(plottedIds.value, id));
  const splits = scored.map(({ options: { validation, seed, group, time } }) =>
    JSON.stringify([validation, seed, group, time]),
  );
  return new Set(splits).size > 1;
});

export function RunTable() {
  const [most, setMost] = useState(RUNS_AT_FIRST);
  const all = runs.value;
  if (all.length === 0) return null;
  return (
    <>
      <Scroller label="Runs">
        <table class="runs">
          <thead>
            <tr>
              <th scope="col">Run</th>
              <th scope="col">Plot</th>
              {HEADINGS.map((heading) => (
                <th key={heading} scope="col" class="number">
                  {heading}
                </th>
              ))}
              <th scope="col">Ended</th>
              <th scope="col" colSpan={2}>
                Data
              </th>
            </tr>
          </thead>
          <tbody>
            {all
              .slice(-most)
              .reverse()
              .map((run) => (
                <RunRow key={run.id} run={run} />
              ))}
          </tbody>
        </table>
      </Scroller>
      <div class="row spread">
        <p class="hint">
          {scoredApart.value
            ? "These runs were scored on different rows. To compare closely, set “Share held out”."
            : "Runs are saved in this browser. Those of one problem, or one race, share the plot."}
        </p>
        <div class="row">
          <UpdateButton />
          {all.length > most && (
            <button type="button" class="small" onClick={() => setMost(most * 3)}>
              Show older runs
            </button>
          )}
          {all.length > 1 && (
            <button type="button" class="small" onClick={() => deleteRuns(all)}>
              Delete all {count(all.length)} runs
            </button>
          )}
        </div>
      </div>
    </>
  );
}

function UpdateButton() {
  const run = selected.value;
  if (!run || !canUpdate(run)) return null;
  return (
    <FileButton
      small
      label={`Update #${run.number} with more rows`}
      disabled={busy.value}
      onFile={(file) => startUpdate({ run, file, read: {} })}
    />
  );
}

function RunRow({ run }: { run: Run }) {
  const isSelected = run.id === selected.value?.id;
  const [score] = run.heldOut ? scoresIn(run.heldOut, run) : [];
  const settings = settingsText(run);
  return (
    <tr class={isSelected ? "selected" : undefined}>
      <th scope="row">
        <label class="checkbox">
          <input
            type="radio"
            name="run"
            checked={isSelected}
            onChange={() => {
              selectedId.value = run.id;
            }}
          />
          {runName(run)}
        </label>
        <small title={settings}>{settings}</small>
      </th>
      <td>
        {isAmong(comparableIds.value, run.id) && (
          <Checkbox
            aria-label={`Plot run ${run.number}`}
            checked={isAmong(plottedIds.value, run.id)}
            onChange={(shown) => setPlotted(run, shown)}
          >
            <Swatch colour={colourOf(run)} />
          </Checkbox>
        )}
      </td>
      <td class="number">
        {score?.value ?? "–"}
        <small>{score?.name}</small>
      </td>
      <td class="number">
        {figure(run.heldOut?.loss)}
        <small>{run.heldOut && plural(run.heldOut.rows, "row")}</small>
      </td>
      <td class="number">{run.race ? precise(run.objective) : figure(run.objective)}</td>
      <td class="number">{figure(run.curve.at(-1)?.iteration)}</td>
      <td class="number">{run.seconds === undefined ? "–" : duration(run.seconds)}</td>
      <td>
        {STOP_REASONS[run.stopReason]}
        <small>
          {unstored.value.has(run.id)
            ? "not saved"
            : run.warnings.length > 0 && plural(run.warnings.length, "warning")}
        </small>
      </td>
      <td title={new Date(run.createdAt).toLocaleString()}>
        <span class="name">{run.fileName}</span>
        <small>{run.options.target}</small>
      </td>
      <td>
        <button
          type="button"
          class="icon"
          aria-label={`Delete run ${run.number}`}
          // The second click of a double one would land on the row that moves up.
          onClick={(event) => event.detail < 2 && deleteRuns([run])}
        >
          ×
        </button>
      </td>
    </tr>
  );
}

/** What sets a run apart from one with the page's defaults. */
function settingsText({ options, race, updates }: Run): string {
  if (race) return "race";
  const { target, algorithm, selector, ignore, validation, seed, monotone = {}, ...rest } = options;
  return [
    ...(updates === undefined ? [] : [`#${updates} with more rows`]),
    ...Object.entries(rest).map(([name, value]) => `${optionLabel(name)} ${value}`),
    ...Object.entries(monotone)
      .filter(([, sign]) => sign)
      .map(([name, sign]) => `${sign === 1 ? "rises" : "falls"} with ${name}`),
    ...(ignore?.length ? [`without ${someOf(ignore)}`] : []),
  ].join(", ");
}
