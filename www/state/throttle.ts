const REDRAW_MS = 100;

/** Wraps `show` so that it runs at most ten times a second, on the latest value, until `end`. */
export function throttled<T>(show: (value: T) => void): { push(value: T): void; end(): void } {
  let latest: T;
  let timer: ReturnType<typeof setTimeout> | undefined;
  return {
    push(value) {
      latest = value;
      timer ??= setTimeout(() => {
        timer = undefined;
        show(latest);
      }, REDRAW_MS);
    },
    end: () => clearTimeout(timer),
  };
}
