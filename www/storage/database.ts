// The only door to IndexedDB. Every function rejects where storage is full or forbidden.

import {
  type DBSchema,
  type IDBPDatabase,
  type IDBPTransaction,
  openDB,
  type StoreNames,
} from "idb";
import type { Choices, KeptFile, Run } from "./shapes";

const VERSION = 1;

interface Schema extends DBSchema {
  runs: { key: string; value: Run };
  /** `model.save()`, by the run's id. Apart from the runs, so that listing them reads no model. */
  models: { key: string; value: Uint8Array };
  /** The choices lie apart from the file, so that changing one does not write it again. */
  files: { key: "kept" | "choices"; value: KeptFile | Choices };
}

/** What one tab tells the others that it has written or deleted. */
type Change = { store: "runs"; id: string } | { store: "files" };

const tabs = new BroadcastChannel("tabfit");

export function onChangeElsewhere(listener: (change: Change) => void): void {
  tabs.addEventListener("message", (event) => listener(event.data));
}

/** Connections are short, so that no tab holds up a newer release's migration. */
async function connected<T>(work: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  const database = await openDB<Schema>("tabfit", VERSION, {
    upgrade(database, oldVersion) {
      if (oldVersion < 1) {
        database.createObjectStore("runs", { keyPath: "id" });
        database.createObjectStore("models");
        database.createObjectStore("files");
      }
    },
  });
  try {
    return await work(database);
  } finally {
    database.close();
  }
}

type Writing = IDBPTransaction<Schema, StoreNames<Schema>[], "readwrite">;

/** Writes all or nothing, and then tells the other tabs. */
function writing<T>(change: Change, work: (transaction: Writing) => Promise<T>): Promise<T> {
  return connected(async (database) => {
    const transaction = database.transaction(["runs", "models", "files"], "readwrite");
    const [result] = await Promise.all([work(transaction), transaction.done]);
    tabs.postMessage(change);
    return result;
  });
}

export const getRuns = () => connected((database) => database.getAll("runs"));

export const getRun = (id: string) => connected((database) => database.get("runs", id));

export const getModel = (id: string) => connected((database) => database.get("models", id));

/** Gives the run's number, which is a new one if another tab has taken its own. */
export const putRun = (run: Run, model: Uint8Array) =>
  writing({ store: "runs", id: run.id }, async (transaction) => {
    const runs = transaction.objectStore("runs");
    const others = (await runs.getKey(run.id)) ? [] : await runs.getAll();
    const taken = others.map(({ number }) => number);
    const number = taken.includes(run.number) ? Math.max(...taken) + 1 : run.number;
    await transaction.objectStore("models").put(model, run.id);
    await runs.put({ ...run, number });
    return number;
  });

export const deleteRun = (id: string) =>
  writing({ store: "runs", id }, async (transaction) => {
    await transaction.objectStore("models").delete(id);
    await transaction.objectStore("runs").delete(id);
  });

export const getFile = () =>
  connected(async (database) => {
    const { store } = database.transaction("files");
    const [file, choices] = await Promise.all([store.get("kept"), store.get("choices")]);
    return { file, choices } as { file?: KeptFile; choices?: Choices };
  });

export const putFile = (file: KeptFile, choices: Choices) =>
  writing({ store: "files" }, async (transaction) => {
    await transaction.objectStore("files").put(file, "kept");
    await transaction.objectStore("files").put(choices, "choices");
  });

/** Does nothing if another tab has kept another file since. */
const changeFile = (id: KeptFile["id"], work: (transaction: Writing) => Promise<unknown>) =>
  writing({ store: "files" }, async (transaction) => {
    const file = (await transaction.objectStore("files").get("kept")) as KeptFile | undefined;
    if (file && file.id === id) await work(transaction);
  });

export const putChoices = (id: KeptFile["id"], choices: Choices) =>
  changeFile(id, (transaction) => transaction.objectStore("files").put(choices, "choices"));

export const deleteFile = (id: KeptFile["id"]) =>
  changeFile(id, (transaction) => transaction.objectStore("files").clear());
