import { MAKERS, type SampleName } from "./make";

addEventListener("message", (event: MessageEvent<SampleName>) => {
  postMessage(new Blob([MAKERS[event.data]().join("\n"), "\n"]));
});
