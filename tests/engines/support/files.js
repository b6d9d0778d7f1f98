import { DECODED, file } from "../../formats/support/files.js";

/** As plain arrays, which can be sent to a browser. */
export const decodedFiles = Object.fromEntries(DECODED.map((name) => [name, [...file(name)]]));
