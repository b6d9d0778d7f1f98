// The one data file that is stored, and only because the user asked.

import { computed, effect, signal } from "@preact/signals";
import * as database from "../storage/database";
import type { KeptFile } from "../storage/shapes";
import { choices, NO_CHOICES } from "./choices";
import { attempt, type Loaded, loaded, reopen } from "./data";
import { notify, notifyStorageFailure } from "./notices";
import { FILE_CHANGED } from "./problem";
import { queue } from "./queue";
import type { DataFile } from "./reading";
import { newId } from "./runs";

/** It has `file` if this tab kept or opened it. */
export const keptFile = signal<(Pick<KeptFile, "id" | "name"> & { file?: DataFile }) | undefined>(
  undefined,
);

export const isKept = computed(() => !!loaded.value && keptFile.value?.file === loaded.value.file);

const inTurn = queue();

export function keepFile({ file, contents }: Loaded): Promise<void> {
  const { name, credit, origin } = file;
  const [id, before, made] = [newId(), keptFile.value, choices.value];
  const stored = inTurn(async () => {
    // A stored File may be a mere reference to the disk, which breaks when the file is edited.
    const copy = await new Response(contents.stream()).blob().catch(() => undefined);
    if (!copy) throw FILE_CHANGED;
    await database.putFile({ id, name, contents: copy, credit, origin, read: made.read }, made);
  });
  keptFile.value = { id, name, file };
  return stored.catch((error) => {
    keptFile.value = before;
    if (error !== FILE_CHANGED) {
      return notifyStorageFailure("the file was not kept. It stays open until you leave.", error);
    }
    notify({ topic: "storage", message: `${name} was not kept. ${FILE_CHANGED.message}` });
  });
}

export async function forgetFile(): Promise<void> {
  const before = keptFile.value;
  keptFile.value = undefined;
  try {
    await inTurn(() => database.deleteFile(before?.id));
  } catch (error) {
    keptFile.value = before;
    notifyStorageFailure("the kept file was not deleted.", error);
  }
}

export async function restoreKeptFile(): Promise<void> {
  database.onChangeElsewhere(({ store }) => store === "files" && inTurn(followOtherTab));
  // Restoring the runs reports storage that cannot be read.
  const { file, choices } = (await inTurn(database.getFile).catch(() => undefined)) ?? {};
  if (!file) return;
  keptFile.value = { id: file.id, name: file.name, file };
  if (attempt.value || loaded.value) return;
  reopen({ file, choices: choices ?? { ...NO_CHOICES, read: file.read } });
}

async function followOtherTab(): Promise<void> {
  const { file } = await database.getFile();
  if (file && keptFile.value && file.id === keptFile.value.id) return;
  keptFile.value = file && { id: file.id, name: file.name };
}

// The kept file's choices are kept with it.
effect(() => {
  if (!isKept.value) return;
  const [id, made] = [keptFile.peek()?.id, choices.value];
  inTurn(() => database.putChoices(id, made)).catch((error) =>
    notifyStorageFailure("your latest choices for the kept file were not stored.", error),
  );
});
