// Uses the package with jsdom's globals: first as Jest sets them, and then as Vitest does.

import { JSDOM } from "jsdom";
import { customers, toCsv } from "../../support/data.js";

const { Blob, File, FileReader, AbortController, AbortSignal } = new JSDOM().window;
Object.assign(globalThis, { Blob, File, FileReader, AbortController, AbortSignal });
const lacking = ["TextDecoder", "TextEncoder", "DecompressionStream", "ReadableStream"];
const nodes = Object.fromEntries(lacking.map((name) => [name, globalThis[name]]));
for (const name of lacking) delete globalThis[name];

const { train } = await import("../../../dist/index.js");
const { loadPredictor } = await import("../../../dist/predict.js");
const [csv, rows] = [toCsv(customers(300)), customers(5)];
const options = { target: "churned", algorithm: "gbdt", seed: 1 };
const model = await train(new File([csv], "customers.csv"), options);
const fromFile = [...(await model.predictProba(rows))];
const fromText = [...(await model.predictProba(toCsv(rows)))];

Object.assign(globalThis, nodes);
const predictor = [...(await loadPredictor(new Blob([await model.save()]))).predictProba(rows)];
console.log(JSON.stringify({ fromFile, fromText, predictor }));
