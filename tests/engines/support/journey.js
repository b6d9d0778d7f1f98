// The whole way through the page, for browsers that Playwright does not drive. It runs in them.

import { customers, toCsv } from "../../support/data.js";

export const TRAINING = toCsv(customers(300));
export const FRESH = toCsv(customers(50, 2));

const PATIENCE_MS = 100_000;

/** Trains, moves the threshold, scores, edits a row, saves the report and reloads. */
export async function journey(frame) {
  const find = (selector, text = "") =>
    [...frame.contentDocument.querySelectorAll(selector)].find((node) =>
      node.textContent.includes(text),
    );
  async function shown(selector, text) {
    for (const start = Date.now(); !find(selector, text); ) {
      const alert = find("[role=alert]:not(:empty)")?.textContent;
      if (alert || Date.now() - start > PATIENCE_MS)
        throw new Error(alert ?? `No ${selector} ${text}`);
      await new Promise((later) => setTimeout(later, 50));
    }
    return find(selector, text);
  }
  const change = (input, values, type) =>
    Object.assign(input, values).dispatchEvent(new Event(type, { bubbles: true }));
  async function give(section, label, contents) {
    const { control } = await shown(`${section} label`, label);
    const transfer = new frame.contentWindow.DataTransfer();
    transfer.items.add(new frame.contentWindow.File([contents], "customers.csv"));
    change(control, { files: transfer.files }, "change");
  }
  async function download(name) {
    const button = await shown("button:enabled", name);
    const url = await new Promise((resolve) => {
      frame.contentWindow.HTMLAnchorElement.prototype.click = function () {
        resolve(this.href);
      };
      button.click();
    });
    return (await fetch(url)).text();
  }
  const score = async (name) =>
    (await shown("#results .scores dt", name)).nextElementSibling.textContent;

  await give("#data", "Choose a data file", TRAINING);
  await shown("#train", "Binary classification");
  (await shown("#train button:enabled", "Train")).click();
  const auc = await score("AUC");

  change((await shown("label", "From a probability of")).control, { value: "0.2" }, "change");
  await shown("#use .decision", "probability of 0.2.");
  await give("#use", "Choose a file to score", FRESH);
  const predictions = await download("Download predictions");

  const row = { age: "20", city: "Bergen", spend: "1" };
  for (const [name, value] of Object.entries(row)) {
    const { control } = await shown(".what-if label", name);
    change(control, { value }, control.tagName === "SELECT" ? "change" : "input");
    await new Promise((later) => setTimeout(later));
  }
  await shown("output", "yes");

  const report = new DOMParser().parseFromString(await download("Save report"), "text/html");
  const plots = [...report.querySelectorAll("svg[role=img]")].map((svg) =>
    svg.getAttribute("aria-label"),
  );

  await shown("#use button:enabled", "Download model");
  await new Promise((resolve) => {
    frame.addEventListener("load", resolve);
    frame.contentWindow.location.reload();
  });
  await shown("#use .decision", "probability of 0.2.");
  return { auc, recall: await score("Recall"), predictions, plots };
}
