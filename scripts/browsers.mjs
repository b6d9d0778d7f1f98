// Finds or installs the browsers that the tests drive.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { output, ScriptError } from "./run.mjs";

/** @param {(string | undefined)[]} programs Paths, or names on PATH. */
function firstPresent(programs) {
  const folders = ["", ...(process.env.PATH ?? "").split(delimiter)];
  return programs
    .flatMap((program) => (program ? folders.map((folder) => join(folder, program)) : []))
    .find(existsSync);
}

/**
 * Only as root, as in a container: nobody should be asked for a password by a test.
 * @param {string[]} names
 */
function installFromDebian(...names) {
  if (process.getuid?.() !== 0) return;
  console.error(`Installing ${names.join(", ")}...`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  output("apt-get", ["update", "-qq"], { env });
  output("apt-get", ["install", "-qqy", "--no-install-recommends", ...names], { env });
}

/** The path of Chromium or Chrome. `CHROMIUM` overrides the search. */
export async function findChromium() {
  const { chromium } = await import("playwright-core");
  const find = () =>
    firstPresent([
      process.env.CHROMIUM,
      "chromium",
      "chromium-browser",
      "google-chrome",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      chromium.executablePath(),
    ]);
  if (!find()) installFromDebian("chromium");
  if (!find()) output("npx", ["playwright-core", "install", "--no-shell", "chromium"]);
  const path = find();
  if (path) return path;
  throw new ScriptError(
    "The tests need Chromium: install it or Chrome, or set CHROMIUM to its path.",
  );
}

/** The path of Firefox, or undefined if it cannot be had. `FIREFOX` overrides the search. */
export function findFirefox() {
  const find = () =>
    firstPresent([
      process.env.FIREFOX,
      "firefox-esr",
      "firefox",
      "/Applications/Firefox.app/Contents/MacOS/firefox",
    ]);
  if (!find()) installFromDebian("firefox-esr");
  return find();
}

/** The path of WebKitGTK's WebDriver, or undefined if it or its virtual screen cannot be had. */
export function findWebKit() {
  const find = () => firstPresent(["xvfb-run"]) && firstPresent(["WebKitWebDriver"]);
  if (!find()) installFromDebian("webkit2gtk-driver", "xvfb", "xauth");
  return find();
}
