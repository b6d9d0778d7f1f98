import { TabfitError } from "../errors.js";
import type { Dataset, ReadOptions, Source, TrainOptions } from "../types.js";
import { checked } from "./options.js";
import { currentEngine } from "./runtime.js";
import { type RemoteTable, readOptions, Scope, TABLE } from "./tables.js";
import { trainOptions } from "./train.js";

const forgotten = /* @__PURE__ */ new FinalizationRegistry<RemoteTable>((table) => table.letGo());

/** Reads data once, for several calls to use. */
export async function readData(source: Source, options?: ReadOptions): Promise<Dataset> {
  const { signal } = readOptions(options);
  const engine = currentEngine();
  return Scope.run(engine, signal, [source], async (scope) => {
    const table = scope.hold(source) ?? (await scope.read(source, options));
    const description = await engine.call("describe", { table: table.id }, { signal });
    const { format = description.format, sheets, sheet } = table.about;
    return {
      ...description,
      format,
      ...(sheets && { sheets, read: { ...description.read, sheet } }),
      warnings: table.warnings,
      ...methods(table.hold()),
    };
  });
}

function methods(table: RemoteTable) {
  const { engine, id } = table;
  // Only the methods refer to this, so it is collected when the user has dropped all of them.
  const state = { disposed: false };
  forgotten.register(state, table, state);

  const live = () => {
    if (!state.disposed) return table;
    const message = "This Dataset has been disposed of. Read the data again.";
    throw new TabfitError({ code: "disposed", message });
  };
  const using = async <T>(call: () => Promise<T>) => {
    live().hold();
    try {
      return await call();
    } finally {
      table.letGo();
    }
  };
  return {
    [TABLE]: live,
    preview: (count?: number) =>
      using(() => {
        const { rows = 10 } = checked({ rows: count }, ["rows"]);
        return engine.call("preview", { table: id, rows });
      }),
    summary: () => using(() => engine.call("summary", { table: id })),
    task: (options?: TrainOptions) =>
      using(() => engine.call("task", { table: id, settings: trainOptions(options).settings })),
    dispose() {
      if (forgotten.unregister(state)) table.letGo();
      state.disposed = true;
    },
  };
}
