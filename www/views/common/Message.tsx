import { inPageWords } from "../../text/messages";

/** A message or a description of the package's, with the page's names for what it mentions. */
export function Message({ text }: { text: string }) {
  return (
    <>
      {inPageWords(text).map(({ text, kind }, at) => {
        if (kind === "code") return <code key={at}>{text}</code>;
        return kind === "control" ? <i key={at}>{text}</i> : text;
      })}
    </>
  );
}
