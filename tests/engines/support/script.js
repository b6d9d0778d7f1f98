// Does the work in a runtime, which must then exit by itself.

import { decodedFiles } from "./files.js";
import { work } from "./work.js";

console.log(JSON.stringify(await work(new URL("../../../", import.meta.url).href, decodedFiles)));
