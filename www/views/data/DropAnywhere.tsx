import { useEffect, useState } from "preact/hooks";
import { openFile } from "../../state/data";
import { isModelFile, openText } from "../../state/intake";
import { openModelFile } from "../../state/runs";
import { takeFirst } from "../common/drop";
import { reveal } from "../common/Section";

/** Tables of these kinds start to be read at once. */
const SURELY_DATA = /\.(csv|tsv|xlsx|parquet|arrow|vw|gz)$/i;

/** Opens a file as data, or as the model that it is. */
export async function openAnyFile(file: File): Promise<void> {
  if (!SURELY_DATA.test(file.name) && (await isModelFile(file))) {
    await openModelFile(file);
    reveal("Use");
  } else {
    openFile({ name: file.name, contents: file });
    reveal("Data");
  }
}

function paste(transfer: DataTransfer | null): void {
  // Spreadsheets copy a picture of the cells along with their text.
  const text = transfer?.getData("text/plain") ?? "";
  if (text.trim().includes("\n")) {
    openText(text);
    reveal("Data");
  } else {
    takeFirst([...(transfer?.files ?? [])], openAnyFile);
  }
}

/** Takes a file that is dropped, or rows that are pasted, anywhere but on a control for them. */
export function DropAnywhere() {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      const isTaken = event.defaultPrevented;
      event.preventDefault();
      setDragging(event.type === "dragover" && !isTaken);
      if (event.type === "drop" && !isTaken) takeFirst([...event.dataTransfer.files], openAnyFile);
    };
    const onPaste = (event: ClipboardEvent) => {
      const typing = (event.target as Element).matches?.(
        "textarea, [type=text], [type=search], [type=number]",
      );
      if (!typing) paste(event.clipboardData);
    };
    addEventListener("dragover", onDrag, { signal });
    addEventListener("drop", onDrag, { signal });
    addEventListener("dragleave", (event) => event.relatedTarget || setDragging(false), { signal });
    addEventListener("paste", onPaste, { signal });
    return () => controller.abort();
  }, []);
  if (!dragging) return null;
  return (
    <div class="drop-veil">
      <strong>Drop the file to open it</strong>
    </div>
  );
}
