import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Problem, toProblem } from "../../state/problem";

export interface Outcome<T> {
  busy: boolean;
  /** The last value stays while the next is on its way, so that nothing flickers. */
  value?: T;
  problem?: Problem;
}

/** Runs `work` whenever `inputs` change, and aborts the run before. */
export function useAsync<T>(work: (signal: AbortSignal) => Promise<T>, inputs: unknown[]) {
  const [outcome, setOutcome] = useState<Outcome<T>>({ busy: true });
  useEffect(() => {
    const controller = new AbortController();
    const settle = (settled: Outcome<T>) => controller.signal.aborted || setOutcome(settled);
    setOutcome(({ value }) => ({ busy: true, value }));
    work(controller.signal).then(
      (value) => settle({ busy: false, value }),
      (error) => settle({ busy: false, problem: toProblem(error) }),
    );
    return () => controller.abort();
  }, inputs);
  return outcome;
}

export function useWidth<T extends HTMLElement>(): [RefObject<T | null>, number] {
  const element = useRef<T>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width];
}
