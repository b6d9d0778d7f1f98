// The memory that threads share, and whether this engine shares it soundly.

const PAGE_BYTES = 1 << 16;
/** In pages: 4 GiB down to 256 MiB. An engine reserves the maximum at once, and phones refuse much. */
const MAXIMA = [65_536, 32_768, 16_384, 8192, 4096];

/** The bytes that the shared memory may grow to, if the device allowed less than all 4 GiB. */
export let reducedMaximum: number | undefined;

/** The largest shared memory that the device allows. */
export function sharedMemory(): WebAssembly.Memory {
  let refusal: unknown;
  for (const maximum of MAXIMA) {
    try {
      const memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared: true });
      if (refusal) reducedMaximum = maximum * PAGE_BYTES;
      return memory;
    } catch (thrown) {
      refusal = thrown;
    }
  }
  throw refusal;
}

// biome-ignore format: one section of the module a line
const PROBE = Uint8Array.of(
  0, 97, 115, 109, 1, 0, 0, 0,                      // (module
  1, 4, 1, 96, 0, 0,                                //   (type (func))
  2, 9, 1, 1, 97, 1, 109, 2, 3, 1, 2,               //   (import "a" "m" (memory 1 2 shared))
  3, 2, 1, 0,                                       //   (func
  7, 5, 1, 1, 102, 0, 0,                            //     (export "f")
  10, 20, 1, 18, 0,
  65, 0, 64, 0, 26,                                 //     (drop (memory.grow 0))
  65, 128, 128, 4, 65, 1, 65, 63, 252, 11, 0, 11,   //     (memory.fill 65536 1 63)))
);

/**
 * Takes a memory of one page. Call the result once another thread has added a second: it gives
 * whether this thread can fill that page, after catching up as src/wasm/trainer/allocator.rs does.
 * With WebKit's bug 303387 it cannot.
 */
export function probeGrowth(memory: WebAssembly.Memory): () => boolean {
  const instance = new WebAssembly.Instance(new WebAssembly.Module(PROBE), { a: { m: memory } });
  return () => {
    try {
      (instance.exports.f as () => void)();
      return true;
    } catch {
      return false;
    }
  };
}
