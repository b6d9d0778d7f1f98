// The Node script that the page offers to copy. Users' text stands in string literals only.

import type { Run } from "../storage/shapes";

const SAVE = 'await writeFile("model.tabfit", await model.save());';

/** Training always records its seed, so a model without one comes from another tool. */
export function isImported({ options }: Pick<Run, "options">): boolean {
  return options.seed === undefined;
}

/** A script that repeats a run. `rows` are its data, if that is to stand in the script. */
export function codeFor(run: Run, rows?: string): string {
  const names = [
    ...when(!run.data || run.updates, "loadModel"),
    ...when(run.data || !isImported(run), "train"),
  ];
  return [
    'import { readFile, writeFile } from "node:fs/promises";',
    `import { ${names.join(", ")} } from "tabfit";`,
    "",
    ...(run.data ? training(run, rows) : opened(run)),
    "",
  ].join("\n");
}

function training(run: Run, rows: string | undefined): string[] {
  const { fileName, data, options, updates } = run;
  const read = data && Object.keys(data.read).length > 0 ? data.read : undefined;
  const file = rows === undefined ? `await readFile(${literal(fileName)})` : literal(rows);
  const settings = literal({ ...options, read });
  return [
    ...when(rows === undefined && data?.notOnDisk, "// First save the rows under this name."),
    `const file = ${file};`,
    ...when(
      updates,
      `// First download the model of run #${updates}, and give it this name.`,
      'const init = await loadModel(await readFile("earlier.tabfit"));',
    ),
    ...trained(run, updates ? settings.replace(/}$/, "  init,\n}") : settings),
  ];
}

/** The model itself knows how its data was read, though not the name of the file. */
function opened(run: Run): string[] {
  const start = [
    "// Give the data file on the command line.",
    "const file = await readFile(process.argv[2]);",
    `const opened = await loadModel(await readFile(${literal(run.fileName)}));`,
  ];
  if (isImported(run)) {
    return [
      ...start,
      `const model = ${decided("opened", run)};`,
      'await writeFile("predictions.csv", (await model.predictCsv(file)).stream());',
    ];
  }
  return [
    ...start,
    "// Its columns are read as the model's were. Add any `sheet`, `encoding` or `skipRows`.",
    "const read = { like: opened };",
    ...trained(run, literal(run.options).replace(/}$/, "  read,\n}")),
  ];
}

function trained(run: Run, settings: string): string[] {
  const cutShort = run.stopReason === "stopped" || run.stopReason === "timeLimit";
  return [
    ...when(cutShort, "// The run was cut short, so this one may end at another point."),
    `const ${run.decision ? "trained" : "model"} = await train(file, ${settings});`,
    ...when(run.decision, `const model = ${decided("trained", run)};`),
    SAVE,
  ];
}

function decided(variable: string, { decision }: Run): string {
  if (!decision) return variable;
  const { threshold, positive } = decision;
  return `await ${variable}.withThreshold(${threshold}, { positive: ${literal(positive)} })`;
}

function when(condition: unknown, ...lines: string[]): string[] {
  return condition ? lines : [];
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
