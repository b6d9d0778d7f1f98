// Calls take turns, with the event loop running between any two, so that messages get through.

const waiting: (() => void)[] = [];
let scheduled = false;

// Timers are slowed in background tabs, and Node lets a busy port starve the others.
const nextTask: (run: () => void) => void =
  globalThis.setImmediate ??
  (() => {
    const { port1, port2 } = new MessageChannel();
    return (run) => {
      port1.onmessage = run;
      port2.postMessage(undefined);
    };
  })();

function grant(): void {
  waiting.shift()?.();
  scheduled = waiting.length > 0;
  if (scheduled) nextTask(grant);
}

/** Waits for a turn. An urgent one goes before those that are waiting. */
export function turn(urgent: boolean): Promise<void> {
  return new Promise((resolve) => {
    if (urgent) waiting.unshift(resolve);
    else waiting.push(resolve);
    if (!scheduled) nextTask(grant);
    scheduled = true;
  });
}
