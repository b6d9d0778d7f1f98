import { figure } from "../../text/format";
import { Scroller } from "../common/Scroller";

/** With more classes than this, a matrix cannot be read. */
const MOST_CLASSES = 10;

interface Props {
  /** Actual class by predicted class. */
  counts: number[][];
  classes: string[];
  /** How many rows were scored. */
  rows: number;
}

/** Whether the cells are sums of weights. Runs of any age show it, by their totals. */
function isWeighted({ counts, rows }: Props): boolean {
  const cells = counts.flat();
  return !cells.every(Number.isInteger) || cells.reduce((sum, cell) => sum + cell, 0) !== rows;
}

export function ManyClasses(props: Props) {
  const { length } = props.classes;
  if (length > MOST_CLASSES) {
    return (
      <div class="panel wide">
        <h3>The most common mistakes</h3>
        <p class="hint">The largest wrong cells of the confusion matrix.</p>
        <CommonMistakes {...props} />
      </div>
    );
  }
  return (
    <div class={length > MOST_CLASSES / 2 ? "panel wide" : "panel"}>
      <h3>Confusion matrix</h3>
      <p class="hint">Which classes it takes for which.</p>
      <Confusion {...props} />
    </div>
  );
}

export function Confusion(props: Props) {
  const { counts, classes } = props;
  const largest = Math.max(...counts.flat()) || 1;
  const letters = Math.max(...classes.map(({ length }) => length));
  return (
    <Scroller label="Confusion matrix">
      <table class="confusion" style={{ "--classes": classes.length, "--letters": letters }}>
        {isWeighted(props) && <caption>Each cell adds up the weights of its rows.</caption>}
        <thead>
          <tr>
            <td />
            {classes.map((name) => (
              <th key={name} scope="col">
                <small>Predicted</small> {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {counts.map((row, actual) => (
            <tr key={classes[actual]}>
              <th scope="row">
                <small>Actual</small> {classes[actual]}
              </th>
              {row.map((rows, predicted) => (
                <td
                  key={classes[predicted]}
                  class={actual === predicted ? "right" : "wrong"}
                  style={{ "--depth": `${Math.sqrt(rows / largest) * 42}%` }}
                >
                  {figure(rows)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

function CommonMistakes(props: Props) {
  const { counts, classes } = props;
  const mistakes = counts
    .flatMap((row, actual) =>
      row.flatMap((rows, predicted) =>
        rows > 0 && actual !== predicted ? { actual, predicted, rows } : [],
      ),
    )
    .sort((a, b) => b.rows - a.rows)
    .slice(0, MOST_CLASSES);
  if (mistakes.length === 0) return <p class="hint">It got every held-out row right.</p>;
  return (
    <table class="list" aria-label="The most common mistakes">
      <thead>
        <tr>
          <th scope="col">Actual</th>
          <th scope="col">Predicted</th>
          <th scope="col" class="number">
            {isWeighted(props) ? "Weight of rows" : "Rows"}
          </th>
        </tr>
      </thead>
      <tbody>
        {mistakes.map(({ actual, predicted, rows }) => (
          <tr key={`${actual} ${predicted}`}>
            <td>{classes[actual]}</td>
            <td>{classes[predicted]}</td>
            <td class="number">{figure(rows)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
