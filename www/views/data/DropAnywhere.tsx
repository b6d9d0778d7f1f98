import { useEffect, useState } from "preact/hooks";
import { openFile } from "../../state/data";
import { MODEL_EXTENSION, openModelFile } from "../../state/runs";
import { reveal } from "../common/Section";

export function openText(text: string): void {
  openFile({ name: "pasted.txt", contents: new Blob([text]) });
  reveal("Data");
}

/** Opens a file as data or, by its name, as a saved model. */
export function openAnyFile(file: File): void {
  if (file.name.endsWith(MODEL_EXTENSION)) {
    openModelFile(file).then(() => reveal("Use"));
  } else {
    openFile({ name: file.name, contents: file });
    reveal("Data");
  }
}

function receive(transfer: DataTransfer | null): void {
  const file = transfer?.files[0];
  // Spreadsheets copy a picture of the cells along with their text.
  const text = transfer?.getData("text/plain") ?? "";
  if (text.trim().includes("\n")) openText(text);
  else if (file) openAnyFile(file);
}

/** Takes a file that is dropped, or rows that are pasted, anywhere on the page. */
export function DropAnywhere() {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(event.type === "dragover");
      if (event.type === "drop") receive(event.dataTransfer);
    };
    const onPaste = (event: ClipboardEvent) => {
      const typing = (event.target as Element).matches?.("textarea, [type=text], [type=search]");
      if (!typing) receive(event.clipboardData);
    };
    addEventListener("dragover", onDrag, { signal });
    addEventListener("drop", onDrag, { signal });
    addEventListener("dragleave", (event) => event.relatedTarget || setDragging(false), { signal });
    addEventListener("paste", onPaste, { signal });
    return () => controller.abort();
  }, []);
  return dragging ? <div class="drop-veil">Drop the file to open it</div> : null;
}
