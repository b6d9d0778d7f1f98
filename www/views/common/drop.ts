import { notify } from "../../state/notices";
import { someOf } from "../../text/format";

/** Takes the first of several files, and offers the next. */
export function takeFirst([file, ...others]: File[], take: (file: File) => void): void {
  if (file) take(file);
  const [next] = others;
  if (!file || !next) return;
  const names = someOf(others.map(({ name }) => name));
  notify({
    topic: "dropped",
    message: `Files are taken one at a time: ${file.name} was, but not ${names}.`,
    action: { label: `Take ${next.name}`, run: () => takeFirst(others, take) },
  });
}
