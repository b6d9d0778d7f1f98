import type { Model } from "tabfit";
import { hasProbabilities, positiveOfTwo, type Scored } from "../../state/scoring";
import { alignedPercent } from "../../text/format";
import { subjectOf } from "../../text/scores";
import { valueText } from "../../text/time";
import { Sheet } from "../common/Sheet";

const OWN_COLUMNS = 12;

/** A file with decimal commas gets them back. */
const numberIn = (cell = "") => Number(cell.replace(",", "."));

/** The added columns come first here, where a wide file would push them out of sight. */
export function FirstPredictions({ model, preview }: { model: Model; preview: Scored["preview"] }) {
  const { header, rows, prediction: at } = preview;
  const { classes } = model;
  const positive = positiveOfTwo(model);
  const amount = (cell = "") =>
    classes || Number.isNaN(numberIn(cell))
      ? cell
      : valueText(numberIn(cell), subjectOf(model).times);
  const columns: [name: string, cell: (row: string[]) => string | undefined][] = [
    ["Prediction", (row) => amount(row[at])],
  ];
  if (classes && hasProbabilities(model)) {
    const chances = (row: string[]) => classes.map((_, index) => numberIn(row[at + 1 + index]));
    columns.push(
      positive === undefined
        ? ["Probability", (row) => alignedPercent(Math.max(...chances(row)))]
        : [
            `Probability of ${positive}`,
            (row) => alignedPercent(Number(chances(row)[classes.indexOf(positive)])),
          ],
    );
  }
  for (const [place, name] of [...header.entries()].slice(at)) {
    const [, bound, reason] = /^(?:(lower|upper)|reason_(\d+))_*$/.exec(name) ?? [];
    if (bound) columns.push([bound === "lower" ? "From" : "To", (row) => amount(row[place])]);
    if (reason) columns.push([`Reason ${reason}`, (row) => row[place]]);
  }
  const own = Math.min(at, OWN_COLUMNS);
  return (
    <Sheet
      label="The first predictions"
      columns={[...columns.map(([name]) => name), ...header.slice(0, own)]}
      rows={rows.map((row) => [...columns.map(([, cell]) => cell(row)), ...row.slice(0, own)])}
      marked={columns.length}
    />
  );
}
