// What the tarball holds, and what importing it does.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/paths.mjs";
import { measureSizes } from "../../scripts/sizes.mjs";
import { installedApp, runIn } from "./support/app.js";

const { folder, tarball } = await installedApp();
const tool = (name, ...args) => runIn(folder, join(root, "node_modules/.bin", name), args);

test("it holds only the build and the manual, and depends on nothing", async () => {
  const installed = (await readdir(join(folder, "node_modules"))).filter((name) => name[0] !== ".");
  assert.deepEqual(installed, ["tabfit"]);
  const files = await readdir(join(folder, "node_modules/tabfit"));
  assert.equal(
    files.sort().join(" "),
    "CHANGELOG.md LICENSE README.md dist docs examples package.json",
  );
});

test("every link in its manual leads to a file that it holds, and to a heading there", async () => {
  const home = join(folder, "node_modules/tabfit");
  const docs = (await readdir(join(home, "docs"))).map((name) => `docs/${name}`);
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const links = [];
  for (const page of ["README.md", "CHANGELOG.md", ...docs].filter((name) =>
    name.endsWith(".md"),
  )) {
    const text = (await readFile(join(home, page), "utf8")).replace(/```.*?```|`.*?`/gs, "");
    for (const [link, path, hash] of text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(home, dirname(page), path) : join(home, page);
      let isFound = existsSync(target);
      if (isFound && hash) {
        const headings = (await readFile(target, "utf8")).match(/(?<=^#+ ).+/gm);
        isFound = headings.map(anchor).includes(hash);
      }
      links.push({ page, link, isFound });
    }
  }
  assert.ok(links.length > docs.length);
  assert.deepEqual(
    links.filter(({ isFound }) => !isFound),
    [],
  );
});

test("each use stays within its size", async () => {
  for (const { name, bytes, budget } of await measureSizes()) {
    assert.ok(bytes <= budget, `${name} downloads ${bytes} bytes, of at most ${budget}.`);
  }
});

test("publint finds nothing", () => tool("publint", "run", "--strict", tarball));

test("the types resolve", () => tool("attw", tarball, "--config-path", join(root, ".attw.json")));

test("the types accept a right program and refuse a wrong one", () =>
  tool("tsc", "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"));

test("an editor shows each option's meaning and default", async () => {
  const path = join(folder, "node_modules/tabfit/dist/types/generated/options.d.ts");
  assert.match(await readFile(path, "utf8"), /The most leaves[^/]*@default 31\s*\*\/\s*leaves\?/);
});

test("importing starts nothing, and needs no browser", async () => {
  const script = `
    globalThis.WebAssembly = undefined;
    process.on("worker", () => console.log("a worker started"));
    const globals = Object.keys(globalThis).join();
    const { configure } = await import("tabfit");
    await import("tabfit/predict");
    configure({ threads: 2 });
    console.log(Object.keys(globalThis).join() === globals);`;
  assert.equal(
    await runIn(folder, process.execPath, ["--input-type=module", "-e", script]),
    "true",
  );
});
