import type { Run } from "../storage/shapes";

/** A Node script that repeats a run. */
export function codeFor({ fileName, data, options, stopReason }: Run): string {
  const hasCorrections = data && Object.keys(data.read).length > 0;
  const settings = hasCorrections ? { ...options, read: data.read } : options;
  const cutShort = stopReason === "stopped" || stopReason === "timeLimit";
  return [
    'import { readFile, writeFile } from "node:fs/promises";',
    'import { train } from "tabfit";',
    "",
    ...(cutShort ? ["// The run was cut short, so this one may end at another point."] : []),
    `const file = await readFile(${literal(data ? fileName : "your-data.csv")});`,
    `const model = await train(file, ${literal(settings)});`,
    'await writeFile("model.tabfit", await model.save());',
    "",
  ].join("\n");
}

function literal(value: unknown, indent = ""): string {
  if (Array.isArray(value)) return `[${value.map((item) => literal(item)).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const fields = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([name, item]) => `${inner}${key(name)}: ${literal(item, inner)},\n`);
  return `{\n${fields.join("")}${indent}}`;
}

function key(name: string): string {
  // Written plainly or in quotes, it would set the object's prototype.
  if (name === "__proto__") return '["__proto__"]';
  return /^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name);
}
