// Ends the reading of training data when `stop` or `timeLimit` is due. There is no model yet.

import type { Failure } from "../errors.js";
import type { Call } from "./call.js";

/** Reading may go on for this many ticks more, so that a small file still gives a model. */
const GRACE_TICKS = 10;
const TICK = 50;

const stopped = (option: string, message: string): Failure => ({
  code: "stopped",
  message,
  option,
});

/**
 * Gives what `read` gives, unless it is overdue. `timeLimit` is due in `secondsLeft`, and from then
 * on counts only the time in which the source keeps the call waiting.
 */
export async function inTime<T>(
  call: Call,
  secondsLeft: number | undefined,
  read: () => Promise<T>,
): Promise<T> {
  const due = performance.now() + 1000 * (secondsLeft ?? Number.POSITIVE_INFINITY);
  let overdue = 0;
  const clock = setInterval(() => {
    if (call.stopRequested || (call.awaitsInput && performance.now() > due)) overdue++;
    if (overdue < GRACE_TICKS) return;
    call.cancel(
      call.stopRequested
        ? stopped(
            "stop",
            "Training was stopped before its data had been read, so there is no model.",
          )
        : stopped(
            "timeLimit",
            "`timeLimit` passed while tabfit waited for the data, so there is no model. Check the source, or read it first with `readData`.",
          ),
    );
  }, TICK);
  try {
    return await read();
  } finally {
    clearInterval(clock);
  }
}
