// What the page hands to its user: downloads, copied code and plots.

import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { numberIn, SITE } from "./site.js";

export const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

/** The downloaded predictions as objects, for cells that need no quotes. */
export async function predictions(user) {
  const text = (await user.download("Download predictions")).toString().replace(/^\ufeff/, "");
  const [header, ...rows] = text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
}

/** Copies the code, runs it in a folder with these files, and gives the file that it writes. */
export async function runCode({ page, user }, files, { input = [], output = "model.tabfit" } = {}) {
  await user.button("Copy the code").click();
  await page.getByText("Copied.").waitFor();
  const code = await page.evaluate(() => navigator.clipboard.readText());
  const folder = await mkdtemp(join(tmpdir(), "tabfit-code-"));
  try {
    await mkdir(join(folder, "node_modules"));
    await symlink(join(SITE, ".."), join(folder, "node_modules/tabfit"), "junction");
    for (const [name, contents] of Object.entries({ ...files, "run.mjs": code }))
      await writeFile(join(folder, name), contents);
    await promisify(execFile)(process.execPath, ["run.mjs", ...input], { cwd: folder });
    return await readFile(join(folder, output));
  } finally {
    await rm(folder, { recursive: true });
  }
}

/**
 * A plot as a reader sees it: the labels of its ticks, and the points of each series, measured
 * against the first and last of those labels. `read` gives a label's number.
 */
export async function plotted(page, name, read = { x: numberIn, y: numberIn }) {
  const plot = page.getByRole("img", { name, exact: true });
  await plot.and(page.locator(":not([viewBox^='0 0 0 '])")).waitFor();
  const { x, y, paths } = await plot.evaluate((svg) => {
    const ticks = (line, part) =>
      [...svg.querySelectorAll(`g:has(> .${line})`)]
        .map((tick) => [tick.transform.baseVal[0].matrix[part], tick.textContent])
        .filter(([, text]) => text);
    const paths = [...svg.querySelectorAll("g[class^=colour-]:not(.colour-guide)")];
    const drawn = paths.map((path) => path.firstChild.getAttribute("d"));
    return { x: ticks("axis", "e"), y: ticks("grid", "f"), paths: drawn };
  });
  const scale = (ticks, number) => (pixel) => {
    const [[from, low], [to, high]] = [ticks[0], ticks.at(-1)];
    return number(low) + ((pixel - from) / (to - from)) * (number(high) - number(low));
  };
  const [across, up] = [scale(x, read.x), scale(y, read.y)];
  const points = (path) =>
    [...path.matchAll(/([-\d.]+) ([-\d.]+)/g)].map(([, x, y]) => [across(x), up(y)]);
  const labels = (ticks) => ticks.map(([, text]) => text);
  return { xLabels: labels(x), yLabels: labels(y), series: paths.map(points) };
}
