import icon from "../assets/icon.svg";
import { offlineReady, startUpdate, update } from "../offline/register";
import { notify } from "../state/notices";
import { runtime } from "../state/threads";
import { busy, job } from "../state/training";
import { plural } from "../text/format";
import { STEPS } from "./common/Section";

export function Header() {
  return (
    <header class="masthead">
      <h1>
        <img src={icon} alt="" width={26} height={26} />
        tabfit
      </h1>
      <nav aria-label="Steps">
        {STEPS.map((step) => (
          <a key={step} href={`#${step.toLowerCase()}`}>
            {step}
          </a>
        ))}
      </nav>
      <div class="row">
        <UpdateButton />
        {offlineReady.value && <span class="tag">Works offline</span>}
        <Threads />
      </div>
    </header>
  );
}

function Threads() {
  if (!runtime.value) return null;
  const working = !!job.value?.live;
  return (
    <span class={working ? "tag threads working" : "tag threads"}>
      {plural(runtime.value.threads, "thread")}
      {working && " at work"}
    </span>
  );
}

function UpdateButton() {
  const worker = update.value;
  if (!worker || busy.value) return null;
  const start = async () => {
    if (await startUpdate(worker)) return;
    notify({
      topic: "update",
      message: "Close your other tabfit tabs first: they use this version.",
    });
  };
  return (
    <button type="button" class="small" onClick={start}>
      Reload to update
    </button>
  );
}
