// How long the page's main thread is ever held while a file is read and trained.

import { fileURLToPath } from "node:url";
import { serve } from "../../scripts/serve.mjs";
import { launchChromium } from "../../tests/support/chromium.js";

const SITE = fileURLToPath(new URL("../../site", import.meta.url));

/**
 * Chooses a CSV file on the built page, presses Train and waits for the results.
 * @param {string} path The file, whose last column is the target.
 * @param {string} [algorithm]
 * @returns {Promise<{ longestMs: number, tasks: number }>} The longest main-thread task, and the
 *   number over 50 ms. Browsers report no shorter ones, so 0 means "under 50 ms".
 */
export async function measureLongTasks(path, algorithm = "goss") {
  const server = await serve(SITE);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(600_000);
    await page.goto(server.url);
    await page.getByText("Works offline").waitFor();
    await page.getByLabel("Algorithm").selectOption(algorithm);
    const durations = await page.evaluateHandle(() => {
      /** @type {number[]} */
      const seen = [];
      new PerformanceObserver((list) => {
        seen.push(...list.getEntries().map(({ duration }) => duration));
      }).observe({ type: "longtask" });
      return seen;
    });
    await page.locator("#data [type=file]").setInputFiles(path);
    await page.locator(".actions .primary").click();
    await page.locator("#use output, [role=alert]").first().waitFor();
    const [failure] = await page.locator("[role=alert]").allTextContents();
    if (failure) throw new Error(failure);
    // A task is reported after it ends.
    await page.waitForTimeout(500);
    const seen = await durations.jsonValue();
    return { longestMs: Math.max(0, ...seen), tasks: seen.length };
  } finally {
    await browser.close();
    await server.close();
  }
}
