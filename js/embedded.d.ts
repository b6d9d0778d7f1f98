// What scripts/bundle.mjs supplies.

/** A wasm build as text, which js/compile.ts reads; or the worker's source. */
declare module "embedded:*" {
  const text: string;
  export default text;
}

/** Tells one build of the package from another. */
declare const BUILD_ID: string;

/** The pages of memory that the threaded build needs at its start. */
declare const INITIAL_PAGES: number;

interface ImportMeta {
  /** Set by Vite. */
  env?: { PROD?: boolean; SSR?: boolean };
}
