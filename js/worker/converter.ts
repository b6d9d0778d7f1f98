// The wasm instance that imports and exports models. It starts when it is first needed.

import { compile, loadFailure } from "../compile.js";
import * as bindings from "../generated/converter/bindings.js";

let isStarted = false;

export async function converter(embedded: string): Promise<typeof bindings> {
  if (isStarted) return bindings;
  try {
    bindings.initSync({ module: await compile(embedded) });
  } catch (thrown) {
    throw loadFailure(thrown);
  }
  isStarted = true;
  return bindings;
}
