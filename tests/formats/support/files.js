// The files that make.py writes. They are kept until it changes, since several steps read them.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cache } from "../../../scripts/paths.mjs";
import { pythonFor } from "../../../scripts/python.mjs";

const script = fileURLToPath(new URL("make.py", import.meta.url));
const version = createHash("sha256").update(readFileSync(script)).digest("hex").slice(0, 12);

export const FILES = join(cache, `formats-${version}`);

if (!existsSync(FILES)) {
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(`${FILES}-`);
  execFileSync(await pythonFor("tests"), [script, draft], { stdio: "inherit" });
  // Another test may have been sooner.
  if (existsSync(FILES)) rmSync(draft, { recursive: true });
  else renameSync(draft, FILES);
}

export const file = (name) => readFileSync(join(FILES, name));

/** The same table as customers.csv, in each format that needs a decoder. */
export const DECODED = ["same/polars.parquet", "same/lz4.arrow", "same/xlsxwriter.xlsx"];
