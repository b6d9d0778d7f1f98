// The one data file that is stored, and only because the user asked.

import { signal } from "@preact/signals";
import { deleteFile, getFile, putFile } from "../storage/database";
import { attempt, type Loaded, loaded, openFile } from "./data";
import { notifyStorageFailure } from "./notices";

export const keptFile = signal<{ name: string; contents: Blob } | undefined>(undefined);

export async function keepFile({ file, contents, read }: Loaded): Promise<void> {
  const before = keptFile.value;
  keptFile.value = { name: file.name, contents };
  try {
    // A stored File may be a mere reference to the disk, which breaks when the file is edited.
    const copy = await new Response(contents.stream()).blob();
    await putFile({ name: file.name, contents: copy, credit: file.credit, read });
  } catch (error) {
    keptFile.value = before;
    notifyStorageFailure("the file was not kept. It stays open until you leave.", error);
  }
}

export async function forgetFile(): Promise<void> {
  const before = keptFile.value;
  keptFile.value = undefined;
  try {
    await deleteFile();
  } catch (error) {
    keptFile.value = before;
    notifyStorageFailure("the kept file was not deleted.", error);
  }
}

export async function restoreKeptFile(): Promise<void> {
  // Restoring the runs reports storage that cannot be read.
  const kept = await getFile().catch(() => undefined);
  keptFile.value = kept;
  if (kept && !attempt.value && !loaded.value) openFile(kept, kept.read);
}

// Corrections to how the kept file is read are kept with it.
loaded.subscribe((data) => {
  const kept = keptFile.peek();
  if (data && data.contents === kept?.contents && data.file !== kept) keepFile(data);
});
