import { offlineReady } from "../../offline/register";
import { runtime } from "../../state/threads";
import { Callout } from "../common/Callout";

/** Why only one thread is at work. */
export function OneThread() {
  const note = runtime.value?.note;
  if (!note) return null;
  return (
    <Callout tone="note" title="One thread." message={note}>
      {!crossOriginIsolated && offlineReady.value && self === top && (
        <button type="button" class="small" onClick={() => location.reload()}>
          Reload to use every core
        </button>
      )}
    </Callout>
  );
}
