import { render } from "preact";
import { goOffline } from "./offline/register";
import { restoreKeptFile } from "./state/kept-file";
import { restoreRuns } from "./state/runs";
import { startEngine } from "./state/threads";
import { guardLeaving } from "./state/training";
import { App } from "./views/App";
import "./styles/index.css";

// index.html and the manifest name these; this makes webpack emit them.
new URL("./assets/app.webmanifest", import.meta.url);
new URL("./assets/icon.png", import.meta.url);

await goOffline();
document.getElementById("starting")?.remove();
render(<App />, document.body);
guardLeaving();
await Promise.all([startEngine(), restoreRuns(), restoreKeptFile()]);
