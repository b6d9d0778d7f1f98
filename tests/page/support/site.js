// Serves the built page to Chromium, and drives it as a user would.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { loadModel } from "tabfit";
import { serve } from "../../../scripts/serve.mjs";
import { launchChromium } from "../../support/chromium.js";

export const SITE = fileURLToPath(new URL("../../../site", import.meta.url));

const browser = await launchChromium();
after(() => browser.close());

/**
 * Opens the page in a fresh profile. The test then fails on any uncaught error, and on any request
 * to another origin.
 */
export async function visit(t, { folder = SITE, host, profile, before } = {}) {
  const server = await serve(folder, host);
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...profile });
  context.setDefaultTimeout(90_000);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("request", (request) => {
    const { origin, protocol } = new URL(request.url());
    if (protocol !== "data:" && origin !== new URL(server.url).origin) faults.push(request.url());
  });
  t.after(async () => {
    await context.close();
    await server.close();
    assert.deepEqual(faults, []);
  });
  if (before) await context.addInitScript(before);
  const page = await context.newPage();
  await page.goto(server.url, { waitUntil: "commit" });
  await page.locator(".threads").waitFor();
  return { page, context, server, user: userOf(page) };
}

export function userOf(page) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (name) => page.getByLabel(name, { exact: true });
  const give = (label, name, contents) =>
    field(label).setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
  const idle = () => button("Stop").and(page.locator(":disabled")).waitFor();
  return {
    button,
    field,
    give,
    idle,
    async open(name, contents) {
      await give("Choose a data file", name, contents);
      await page.getByRole("heading", { name, exact: true }).waitFor();
      await page.locator("#data .reading").waitFor({ state: "detached" });
    },
    async set(label, value) {
      const setting = page.locator("#train").getByLabel(label, { exact: true });
      if (!(await setting.isVisible())) await page.locator("#train summary").click();
      await setting.fill(value);
      await setting.blur();
    },
    async train(algorithm) {
      if (algorithm) await field("Algorithm").selectOption(algorithm);
      await button("Train").click();
      await idle();
      assert.deepEqual(await page.getByRole("alert").allTextContents(), []);
    },
    /** Downloads the selected run's model. */
    async model() {
      return loadModel(await this.download("Download model"));
    },
    /** Drops files, given as their texts by name, on an element. */
    drop: (target, files) =>
      target.evaluate((element, files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
        const event = { dataTransfer, bubbles: true, cancelable: true };
        element.dispatchEvent(new DragEvent("drop", event));
      }, Object.entries(files)),
    /** Waits until all of an element is in the viewport, with nothing over its top or bottom. */
    async inView(target) {
      const isSeen = (element) => {
        const { left, width, top, bottom } = element.getBoundingClientRect();
        const at = (y) => document.elementFromPoint(left + width / 2, y);
        return [top + 2, bottom - 2].every((y) => element.contains(at(y)));
      };
      for (let tries = 0; !(await target.evaluate(isSeen)); tries++) {
        assert.ok(tries < 100, `${target} is out of view`);
        await page.waitForTimeout(100);
      }
    },
    async download(name) {
      const [download] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
      return readFile(await download.path());
    },
    /** The cells of a table's body, by the name of the table or of the box around it. */
    async table(name, state = "visible") {
      const rows = field(name).locator("tbody tr");
      await rows.first().waitFor({ state });
      return rows.evaluateAll((all) =>
        all.map((row) => [...row.cells].map((c) => c.textContent.trim())),
      );
    },
    /** The table of runs, newest first, with each row's cells by their headings. */
    async runs() {
      const rows = await this.table("Runs");
      const headings = await field("Runs").locator("thead th").allTextContents();
      return rows.map((row) => Object.fromEntries(headings.map((name, at) => [name, row[at]])));
    },
    score: (section, name) =>
      page
        .locator(`${section} .scores div`, { has: page.getByText(name, { exact: true }) })
        .locator(".value")
        .innerText(),
  };
}

/** A number as the page wrote it. */
export function numberIn(text) {
  const value = Number.parseFloat(text.replaceAll(",", "").replace("−", "-"));
  return text.includes("%") ? value / 100 : value;
}

export function assertShows(text, expected, tolerance = 6e-4) {
  const gap = Math.abs(numberIn(text) - expected);
  assert.ok(gap <= tolerance * Math.max(1, Math.abs(expected)), `${text} is not ${expected}`);
}
