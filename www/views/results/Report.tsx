// The Results section as a report of its own. styles/report.css says what shows on paper.

import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { Run } from "../../storage/shapes";
import { chance, fileSize, plural, withoutExtension } from "../../text/format";
import { optionLabel, runName, STOP_REASONS, valueName } from "../../text/words";
import { download } from "../common/download";

/** How many parts of the report are still being worked out. */
const awaited = signal(0);

/** Holds the report back while a part of it is `busy`. */
export function useAwaited(busy: boolean): void {
  useLayoutEffect(() => {
    if (!busy) return;
    awaited.value++;
    return () => void awaited.value--;
  }, [busy]);
}

export function ReportButtons({ run }: { run: Run }) {
  const disabled = awaited.value > 0;
  return (
    <div class="row report-buttons screen-only">
      <button type="button" class="small" disabled={disabled} onClick={() => print()}>
        Print report
      </button>
      <button type="button" class="small" disabled={disabled} onClick={() => save(run)}>
        Save report
      </button>
    </div>
  );
}

/** One HTML file with no script, which asks for nothing else. */
function save(run: Run): void {
  const report = document.implementation.createHTMLDocument(`${run.fileName} · ${runName(run)}`);
  const results = document.getElementById("results")?.cloneNode(true) as HTMLElement;
  for (const control of results.querySelectorAll(".screen-only, .callout .row, button, .readout"))
    control.remove();
  report.body.className = "report";
  report.body.append(results);
  const styles = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => !(rule instanceof CSSFontFaceRule))
    .map(({ cssText }) => cssText);
  const html = [
    '<!doctype html><html lang="en"><head><meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    report.head.innerHTML,
    `<style>${styles.join("\n")}</style></head>`,
    report.body.outerHTML,
    "</html>",
  ];
  download(`${withoutExtension(run.fileName)}-${run.number}-report.html`, new Blob(html));
}

function settingText(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value)
    .map(([name, item]) => `${name}: ${item}`)
    .join(", ");
}

/** What a reader of the report cannot see on the page above it. */
export function Provenance({ run }: { run: Run }) {
  const { fileName, data, options, loss, decision, updates } = run;
  const { costs, threshold, positive } = decision ?? {};
  const decided = threshold === undefined ? {} : { positive, threshold: chance(threshold) };
  const named = (settings: object, write = settingText) =>
    Object.entries(settings)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [optionLabel(name), write(value)]);
  const facts = [
    data
      ? ["Data", `${fileName}, ${plural(data.rows, "row")}, ${fileSize(data.bytes)}`]
      : ["Model file", fileName],
    [data ? "Trained" : "Opened", new Date(run.createdAt).toLocaleString("en-GB")],
    ...(updates ? [["Went on from", `Run #${updates}`]] : []),
    ...named({ ...options, loss, ...decided }),
    ...(costs
      ? [["Costs of a false alarm and a miss", `${costs.falsePositive} and ${costs.falseNegative}`]]
      : []),
    ...named(data?.read ?? {}, (value) =>
      typeof value === "object" ? settingText(value) : valueName(value),
    ),
    ["Ended", STOP_REASONS[run.stopReason]],
  ];
  return (
    <div class="panel wide report-only">
      <h3>Data and settings</h3>
      <table class="list" aria-label="Data and settings">
        <tbody>
          {facts.map(([name, value]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{value}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
