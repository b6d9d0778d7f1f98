import { type ColumnType, optionSchema } from "tabfit";
import { choices } from "../../state/choices";
import { correct, corrections, type Loaded } from "../../state/data";
import {
  directable,
  leftOut,
  positive,
  roles,
  setColumnsUsed,
  setDirection,
  task,
} from "../../state/setup";
import type { Direction } from "../../storage/shapes";
import { percent } from "../../text/format";
import { Checkbox, Select } from "../common/controls";
import { usePages } from "../common/Pager";
import { Scroller } from "../common/Scroller";
import { Cell, Sheet } from "../common/Sheet";
import { Distribution } from "./Distribution";

const COLUMNS_A_PAGE = 30;

const TYPES = optionSchema.read
  .flatMap((spec) => (spec.type === "choiceByColumn" ? spec.choices : []))
  .map(({ value }) => ({ value: value as ColumnType, text: value }));

export function Preview({ data }: { data: Loaded }) {
  const { dataset, preview, summary } = data;
  const { types = {} } = corrections.value;
  const wanted = new Map(Object.entries(types));
  const columns = dataset.columns.map((column, index) => ({ ...column, index }));
  const { shown, pager } = usePages(columns, COLUMNS_A_PAGE);
  const unused = new Set(leftOut.value);
  const classOf = ({ name, type }: (typeof columns)[number]) =>
    [type, unused.has(name) && "unused", roles.value.get(name) === "target" && "target"]
      .filter(Boolean)
      .join(" ");
  return (
    <>
      {pager}
      <Scroller label="Preview">
        <table class="sheet">
          <thead>
            <tr>
              {shown.map((column) => (
                <th key={column.name} scope="col" class={classOf(column)}>
                  <Heading name={column.name} used={!unused.has(column.name)} />
                </th>
              ))}
            </tr>
            <tr class="profile">
              {shown.map((column) => (
                <td key={column.name} class={classOf(column)}>
                  <Select
                    aria-label={`Type of ${column.name}`}
                    value={wanted.get(column.name) ?? column.type}
                    choices={TYPES}
                    onChange={(type) => correct({ types: { ...types, [column.name]: type } })}
                  />
                  <Distribution
                    column={column}
                    summary={summary[column.index]}
                    rows={dataset.rows}
                  />
                  <Missing share={column.missing / dataset.rows} />
                  {directable.value.has(column.name) && <DirectionMenu name={column.name} />}
                </td>
              ))}
            </tr>
          </thead>
          <tbody>
            {preview.map((row, index) => (
              <tr key={index}>
                {shown.map((column) => (
                  <Cell key={column.name} value={row[column.index]} kind={classOf(column)} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </>
  );
}

function Heading({ name, used }: { name: string; used: boolean }) {
  const role = roles.value.get(name);
  const tag = role ?? (task.value?.identifiers.includes(name) && "identifier");
  const title = (
    <span class="name" title={name}>
      {name}
    </span>
  );
  return (
    <div class="row">
      {role ? (
        title
      ) : (
        <Checkbox
          aria-label={`Learn from ${name}`}
          checked={used}
          onChange={(use) => setColumnsUsed([name], use)}
        >
          {title}
        </Checkbox>
      )}
      {tag && <span class="tag">{tag}</span>}
    </div>
  );
}

/** Which way the prediction may go as this number grows. */
function DirectionMenu({ name }: { name: string }) {
  const direction = choices.value.directions.get(name);
  const subject = positive.value === undefined ? "" : `“${positive.value}” `;
  const directions = [
    { value: "", text: "any direction" },
    { value: "1", text: `↗ ${subject}rises` },
    { value: "-1", text: `↘ ${subject}falls` },
  ];
  return (
    <div class={direction ? "direction chosen" : "direction"}>
      <Select
        aria-label={`Direction of ${name}`}
        title={`Which way the prediction may go as ${name} grows`}
        value={String(direction ?? "")}
        choices={directions}
        onChange={(text) => setDirection(name, (Number(text) as Direction) || undefined)}
      />
    </div>
  );
}

function Missing({ share }: { share: number }) {
  if (share === 0) return <p class="missing">none missing</p>;
  return <p class="missing some">{percent(share)} missing</p>;
}

/** The parts of a Vowpal Wabbit or LibSVM line have no types to correct or columns to leave out. */
export function SparsePreview({ data: { dataset, preview, summary } }: { data: Loaded }) {
  const { columns, rows } = dataset;
  const profiles = columns.map(
    (column, index) =>
      column.type === "number" && (
        <>
          <Distribution column={column} summary={summary[index]} rows={rows} />
          <Missing share={column.missing / rows} />
        </>
      ),
  );
  const names = columns.map(({ name }) => name);
  return <Sheet label="Preview" columns={names} profiles={profiles} rows={preview} />;
}
