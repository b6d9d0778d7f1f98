import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/browsers.mjs";

/** Starts headless Chromium under Playwright. The caller closes it. */
export async function launchChromium(options = {}) {
  return chromium.launch({ executablePath: await findChromium(), ...options });
}
