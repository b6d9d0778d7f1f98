import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { loadModel } from "tabfit";
import { flats } from "./support/files.js";
import { assertShows, userOf, visit } from "./support/site.js";

/** The records of each store, as they lie in IndexedDB. */
const stored = (page) =>
  page.evaluate(async () => {
    const settled = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await settled(indexedDB.open("tabfit"));
    const counts = {};
    for (const name of database.objectStoreNames) {
      counts[name] = await settled(database.transaction(name).objectStore(name).count());
    }
    database.close();
    return counts;
  });

test("runs survive a reload, and the data only when asked", async (t) => {
  const { page, user } = await visit(t);
  await user.open("flats.csv", flats(300));
  await user.train("gbdt");
  const runs = await user.table("Runs");
  const model = await user.download("Download model");
  assert.deepEqual(await stored(page), { files: 0, models: 1, runs: 1 });

  await page.reload();
  assert.deepEqual(await user.table("Runs"), runs);
  assert.deepEqual(await user.download("Download model"), model);
  assert.ok(await user.button("Train").isDisabled());

  await user.open("flats.csv", flats(300));
  await user.field("Keep this file in the browser").check();
  for (let tries = 0; (await stored(page)).files === 0; tries++) {
    assert.ok(tries < 900, "the file was never stored");
    await page.waitForTimeout(100);
  }
  await page.reload();
  await page.getByText("300 rows · 3 columns").waitFor();
  await user.field("Keep this file in the browser").uncheck();

  await user.button("Delete run 1").click();
  await user.button("Undo").click();
  assert.deepEqual(await user.download("Download model"), model);
  await user.button("Delete run 1").click();
  await page.getByText("Deleted run 1.").waitFor();
  assert.deepEqual(await stored(page), { files: 0, models: 0, runs: 0 });

  await user.give("Open a saved model", "notes.tabfit", "not a model");
  await page.getByText("notes.tabfit was not opened.").waitFor();
  await user.give("Open a saved model", "flats.tabfit", model);
  await user.field("area").fill("100");
  await user.field("rooms").fill("3");
  const [expected] = await (await loadModel(model)).predict([{ area: 100, rooms: 3 }]);
  await page.locator("output", { hasText: expected.toPrecision(4).replace(/\.0$/, "") }).waitFor();
});

test("two tabs agree, and every deletion can be undone", async (t) => {
  const { page, user, context, server } = await visit(t);
  const otherPage = await context.newPage();
  await otherPage.goto(server.url);
  const other = userOf(otherPage);
  const numbers = async (tab) => (await tab.runs()).map(({ Run }) => Run.split(" ")[0]).sort();
  const keep = (tab) => tab.field("Keep this file in the browser");

  await user.open("flats.csv", flats(100));
  await other.open("more.csv", flats(120));
  // The first tab's run starts as number 1, and the second tab's takes that number meanwhile.
  await user.field("Algorithm").selectOption("gbdt");
  await user.set("Iterations", "1000000");
  await user.set("Learning rate", "0.00001");
  await user.button("Train").click();
  await page.getByText(/^Iteration \d+/).waitFor();
  await other.train("cg");
  await user.button("Stop").click();
  await user.idle();
  await user.train("cd");
  await otherPage.getByRole("radio", { name: "#3 cd" }).waitFor();
  for (const tab of [user, other]) assert.deepEqual(await numbers(tab), ["#1", "#2", "#3"]);
  assert.ok(await otherPage.getByRole("radio", { name: "#1 cg" }).isChecked());

  await user.button("Delete run 3").dblclick();
  await page.getByText("Deleted run 3.").waitFor();
  await user.button("Delete run 1").click();
  await user.inView(page.getByText("Deleted 2 runs."));
  await otherPage.getByRole("radio", { name: "#1 cg" }).waitFor({ state: "detached" });
  assert.deepEqual(await numbers(other), ["#2"]);
  await user.button("Undo").click();
  await otherPage.getByRole("radio", { name: "#1 cg" }).waitFor();
  assert.deepEqual(await numbers(other), ["#1", "#2", "#3"]);

  await keep(user).check();
  await otherPage.getByText("flats.csv is kept in this browser").waitFor();
  await keep(other).check();
  await page.getByText("more.csv is kept in this browser").waitFor();
  assert.equal(await keep(user).isChecked(), false);

  await page.getByRole("radio", { name: "#2 gbdt" }).check();
  await page.reload();
  await page.getByText("120 rows · 3 columns").waitFor();
  assert.ok(await page.getByRole("radio", { name: "#2 gbdt" }).isChecked());
});

// Users have such databases. Never change the sample; a new version gets one of its own.
test("a database of version 1 still opens", async (t) => {
  const sample = JSON.parse(await readFile(new URL("stored-v1.json", import.meta.url), "utf8"));
  const { page, user, server } = await visit(t, { profile: { serviceWorkers: "block" } });
  await page.goto(`${server.url}icon.svg`);
  await page.evaluate(async ({ run, model, file }) => {
    indexedDB.deleteDatabase("tabfit");
    const request = indexedDB.open("tabfit", 1);
    request.onupgradeneeded = () => {
      const bytes = Uint8Array.from(atob(model), (letter) => letter.charCodeAt(0));
      request.result.createObjectStore("runs", { keyPath: "id" }).put(run);
      request.result.createObjectStore("models").put(bytes, run.id);
      request.result
        .createObjectStore("files")
        .put({ ...file, contents: new Blob([file.contents]) }, "kept");
    };
    await new Promise((resolve) => request.addEventListener("success", resolve));
    request.result.close();
  }, sample);
  await page.goto(server.url);

  await page.getByText("30 rows · 3 columns").waitFor();
  assert.match((await user.runs())[0].Run, /^#1 cg/);
  assertShows(await user.score("#results", "RMSE"), sample.run.heldOut.rmse);
  await user.field("area").fill("100");
  await user.field("rooms").fill("3");
  await page.locator("output", { hasText: /^3(59|60)/ }).waitFor();
});

const FAILURES = {
  "is full": () => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  },
  "cannot be used": () => {
    indexedDB.open = () => {
      throw new DOMException("", "SecurityError");
    };
  },
};

for (const [cause, before] of Object.entries(FAILURES)) {
  test(`storage that ${cause} gives a message and loses nothing on screen`, async (t) => {
    const { page, user } = await visit(t, { before });
    await user.open("flats.csv", flats(200));
    await user.train("cd");
    await user.train("gbdt");
    await page.getByText(`storage ${cause}, so run 2 will be gone when you leave`).waitFor();
    await page.getByRole("radio", { name: "#1 cd" }).check();
    await page.getByText("Give #1 cd a file").waitFor();
    assert.equal((await loadModel(await user.download("Download model"))).kind, "linear");
  });
}
