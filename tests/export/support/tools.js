// Real LightGBM, XGBoost and ONNX Runtime, in one Python process for each test file.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { pythonFor } from "../../../scripts/python.mjs";

const python = spawn(
  await pythonFor("tests"),
  [fileURLToPath(new URL("tools.py", import.meta.url))],
  { stdio: ["pipe", "pipe", "inherit"], env: { ...process.env, OMP_NUM_THREADS: "1" } },
);
const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
after(() => python.stdin.end());

/** Calls a function of tools.py with an exported file. */
export async function ask(tool, file, request) {
  const base64 = Buffer.from(file).toString("base64");
  python.stdin.write(`${JSON.stringify({ tool, file: base64, ...request })}\n`);
  for (;;) {
    const { value, done } = await lines.next();
    assert.ok(!done, `Python ended during ${tool}.`);
    if (!value.startsWith("answer ")) continue;
    const answer = JSON.parse(value.slice("answer ".length));
    assert.ok(!answer.error, answer.error);
    return answer;
  }
}

/** The cells of these columns, as tools.py takes them. */
export function cellsOf(columns, rows) {
  return columns.map(({ name, type }) => ({ name, type, values: rows.map((row) => row[name]) }));
}
