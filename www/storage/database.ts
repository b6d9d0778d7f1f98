// The only door to IndexedDB. Every function rejects where storage is full or forbidden.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { KeptFile, Run } from "./shapes";

const VERSION = 1;

interface Schema extends DBSchema {
  runs: { key: string; value: Run };
  /** `model.save()`, by the run's id. Apart from the runs, so that listing them reads no model. */
  models: { key: string; value: Uint8Array };
  files: { key: "kept"; value: KeptFile };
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

export const getRuns = () => connected((database) => database.getAll("runs"));

export const getModel = (id: string) => connected((database) => database.get("models", id));

export const putRun = (run: Run, model: Uint8Array) =>
  connected(async (database) => {
    const transaction = database.transaction(["runs", "models"], "readwrite");
    await Promise.all([
      transaction.done,
      transaction.objectStore("models").put(model, run.id),
      transaction.objectStore("runs").put(run),
    ]);
  });

export const deleteRun = (id: string) =>
  connected(async (database) => {
    const transaction = database.transaction(["runs", "models"], "readwrite");
    await Promise.all([
      transaction.done,
      transaction.objectStore("models").delete(id),
      transaction.objectStore("runs").delete(id),
    ]);
  });

export const getFile = () => connected((database) => database.get("files", "kept"));

export const putFile = (file: KeptFile) =>
  connected((database) => database.put("files", file, "kept"));

export const deleteFile = () => connected((database) => database.delete("files", "kept"));
