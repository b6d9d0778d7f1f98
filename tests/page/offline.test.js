import assert from "node:assert/strict";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { test } from "node:test";
import { serve } from "../../scripts/serve.mjs";
import { DECODED, file } from "../formats/support/files.js";
import { flats } from "./support/files.js";
import { numberIn, SITE, visit } from "./support/site.js";

test("it is installable, and its first visit trains a sample after the network has gone", async (t) => {
  const { page, context, server, user } = await visit(t);
  const session = await context.newCDPSession(page);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  // Every test profile is a private one.
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );
  await page.getByText("Works offline").waitFor();
  await server.close();
  await page.getByRole("button", { name: "Deliveries" }).click();
  await page.getByText("On 40,000 held-out rows").waitFor();
  assert.ok(numberIn(await user.score("#results", "R²")) > 0.9);
});

test("it reads a workbook, Parquet and Arrow after the network has gone", async (t) => {
  const { page, server, user } = await visit(t);
  await page.getByText("Works offline").waitFor();
  await server.close();
  for (const name of DECODED) {
    await user.open(basename(name), file(name));
    await page.getByText("400 rows · 7 columns").waitFor();
  }
  await user.train("gbdt");
  await user.give("Choose a file to score", "new.parquet", file(DECODED[0]));
  assert.match(String(await user.download("Download predictions")), /^age,city,.*,prediction,/);

  await user.open("merged.xlsx", file("merged.xlsx"));
  await page.locator("#data").getByLabel("Sheet", { exact: true }).selectOption("Formulas");
  await page.getByText("2 rows · 2 columns").waitFor();
});

test("without headers or a service worker it trains on one thread, and says why", async (t) => {
  const { page, user } = await visit(t, {
    host: { headers: {} },
    profile: { serviceWorkers: "block" },
  });
  assert.equal(await page.locator(".threads").innerText(), "1 thread");
  assert.match(await page.locator(".callout", { hasText: "One thread." }).innerText(), /isolated/);
  await user.open("flats.csv", flats(300));
  await user.train("cd");
  assert.ok(numberIn(await user.score("#results", "R²")) > 0.99);
});

test("the policy lets no request reach another origin", async (t) => {
  const other = await serve(SITE, { headers: { "Access-Control-Allow-Origin": "*" } });
  t.after(() => other.close());
  const { page } = await visit(t);
  const directive = await page.evaluate((url) => {
    fetch(url).catch(() => {});
    return new Promise((resolve) => {
      addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
    });
  }, other.url);
  assert.equal(directive, "connect-src");
});

test("an update waits for the run, for other tabs and for the user", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "tabfit-site-"));
  t.after(() => rm(folder, { recursive: true }));
  await cp(SITE, folder, { recursive: true });
  const { page, context, server, user } = await visit(t, { folder });
  await page.getByText("Works offline").waitFor();
  await user.open("flats.csv", flats(30_000));
  await user.field("Algorithm").selectOption("gbdt");
  await user.set("Iterations", "1000000");
  await user.set("Learning rate", "0.0001");
  await user.set("Early stopping", "0");
  await user.button("Train").click();

  const edit = async (name, from, to) =>
    writeFile(join(folder, name), (await readFile(join(folder, name), "utf8")).replace(from, to));
  await edit("index.html", "<title>tabfit", "<title>newer");
  await edit(
    "service-worker.js",
    /(revision['"]?:['"])([^'"]*['"],['"]?url['"]?:['"]index\.html)/,
    "$1newer$2",
  );
  await page.evaluate(async () => {
    const registration = await (await navigator.serviceWorker.ready).update();
    while (!registration.waiting) await new Promise((resolve) => setTimeout(resolve, 50));
  });
  assert.equal(await user.button("Reload to update").count(), 0);
  await user.button("Stop").click();

  const second = await context.newPage();
  await second.goto(server.url);
  assert.equal(await second.title(), "tabfit");
  await user.button("Reload to update").click();
  await page.getByText("Close your other tabfit tabs first").waitFor();
  await second.close();
  // The browser takes a moment to forget a closed tab, and refuses until it has.
  const refusal = page.getByText("Close your other tabfit tabs first");
  const reloaded = page.waitForEvent("load");
  do {
    await user.button("Dismiss").click();
    await user.button("Reload to update").click();
  } while (await Promise.race([reloaded.then(() => false), refusal.waitFor().then(() => true)]));
  assert.equal(await page.title(), "newer");
  assert.match((await user.runs())[0].Ended, /^Stopped/);
});
