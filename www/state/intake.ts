// Pasted rows, and how a model's file is told from data.

import { signal } from "@preact/signals";
import { attempt, loaded, openFile } from "./data";
import { MODEL_EXTENSION } from "./runs";

/** How LightGBM's text model and XGBoost's JSON and binary models start. */
const MODEL_START = /^\s*(tree\r?\nversion=|\{\s*"learner"\s*:\s*\{|\{L.{8}learner)/;

/** The text in the box for pasting, while that is open. */
export const draft = signal<string | undefined>(undefined);

loaded.subscribe((data) => {
  if (data?.file.origin === "paste") draft.value = undefined;
});

/** Rows that cannot be read wait in the box, to be mended. */
export async function openText(text: string): Promise<void> {
  const file = { name: "pasted.txt", contents: new Blob([text]), origin: "paste" } as const;
  await openFile(file);
  if (attempt.value?.file === file) draft.value = text;
}

export async function isModelFile(file: File): Promise<boolean> {
  if ([MODEL_EXTENSION, ".ubj"].some((ending) => file.name.endsWith(ending))) return true;
  // Reading it as data will say why a file cannot be read.
  const start = await file
    .slice(0, 64)
    .text()
    .catch(() => "");
  return MODEL_START.test(start);
}
