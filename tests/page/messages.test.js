// Messages appear where the user is looking, name the page's controls, and their buttons work.

import assert from "node:assert/strict";
import { test } from "node:test";
import { customers, flats } from "./support/files.js";
import { visit } from "./support/site.js";

const SCREENS = { desktop: { width: 1360, height: 800 }, phone: { width: 360, height: 740 } };

test("messages", async (t) => {
  const { page, user } = await visit(t);
  const alert = page.getByRole("alert");
  const loss = page.getByRole("combobox", { name: "Loss" });

  for (const [screen, size] of Object.entries(SCREENS)) {
    await t.test(`on a ${screen}, errors and Stop are in view`, async () => {
      await page.setViewportSize(size);
      await user.open("customers.csv", customers(200));
      await user.field("Algorithm").selectOption("gbdt");
      await user.set("Share held out", "20");
      await user.button("Train").click();
      await user.inView(alert);
      assert.match(await alert.innerText(), /Share held out must be .* but is 20/);
      const share = user.field("Share held out");
      assert.equal(await share.getAttribute("aria-invalid"), "true");
      await user.button("Change “Share held out”").click();
      await user.inView(share);
      await user.set("Share held out", "25%");
      await page.getByText("25% of the rows are held out.").waitFor();
      assert.equal(await share.getAttribute("aria-invalid"), null);

      await user.set("Iterations", "1000000");
      await user.set("Early stopping", "1000000");
      await user.button("Train").click();
      await page.getByText(/^Iteration \d+/).waitFor();
      await user.inView(page.getByRole("heading", { name: "Convergence" }));
      await user.inView(user.button("Stop"));
      await page.getByText("Stop keeps the best model so far.").waitFor();
      await user.button("Stop").click();
      await user.idle();
      const { history, heldOut } = await user.model();
      const least = history.reduce((least, { validation }) => Math.min(least, validation), 9);
      assert.ok(Math.abs(heldOut.loss - least) < 1e-6);
      await user.button("Restore the defaults").click();

      await loss.selectOption("hinge");
      await user.button("Race the linear solvers").click();
      await user.idle();
      assert.match(await alert.innerText(), /^cd, cg, svrg and momentum did not run/);
      await user.inView(alert);
      await user.button("Restore the defaults").click();
    });
  }
  await page.setViewportSize(SCREENS.desktop);

  await t.test("a message names controls, and its button does what it advises", async () => {
    await loss.selectOption("hinge");
    await user.button("Train").click();
    await user.button("Train with sgd").click();
    await user.idle();
    const { options } = await user.model();
    assert.deepEqual([options.algorithm, options.loss], ["sgd", "hinge"]);

    const rows = Array.from({ length: 120 }, (_, row) => `${(row % 3) + row / 1000},${row % 3}`);
    await user.open("grades.csv", `x,grade\n${rows.join("\n")}`);
    await user.train("cd");
    await page.locator("#results").getByText("set Loss to softmax").waitFor();
    await user.button("Run again with Loss: softmax").click();
    await user.idle();
    assert.deepEqual((await user.model()).classes, [0, 1, 2]);

    await user.give("Open a saved model", "notes.txt", "no model");
    const notice = page.getByText("notes.txt was not opened.");
    await user.inView(notice);
    assert.doesNotMatch(await notice.innerText(), /`|Pass|save\b/);
    await user.button("Dismiss").click();
  });

  await t.test("a race takes the settings on screen, and no hidden ones", async () => {
    await user.open("flats.csv", flats(100));
    await user.field("Algorithm").selectOption("gbdt");
    await user.set("Leaves", "3");
    await user.field("Algorithm").selectOption("auto");
    await user.set("Iterations", "4");
    await user.button("Race goss against gbdt").click();
    await user.idle();
    const { options } = await user.model();
    assert.deepEqual([options.algorithm, options.iterations, options.leaves], ["goss", 4, 31]);
    await user.button("Restore the defaults").click();
  });

  await t.test("quantiles share a plot only at one level", async () => {
    await user.field("Algorithm").selectOption("gbdt");
    await user.set("Iterations", "3");
    await loss.selectOption("quantile");
    const plotted = [];
    for (const level of ["", "0.9", "0.5"]) {
      await user.set("Quantile", level);
      await user.train();
      plotted.push(await page.getByLabel(/^Plot run/).count());
    }
    assert.deepEqual(plotted, [1, 1, 2]);
    await page.getByText("Loss (quantile 0.5)").waitFor();
    await user.button("Restore the defaults").click();
  });

  await t.test("the form sets an exposure, a chosen penalty and the positive class", async () => {
    await user.field("Algorithm").selectOption("cd");
    await loss.selectOption("gamma");
    await user.field("Exposure column").selectOption("area");
    await user.set("L2 penalty", "cv");
    await user.train();
    const model = await user.model();
    const [small, large] = await model.predict([50, 100].map((area) => ({ area, rooms: 2 })));
    assert.ok(Math.abs(large / small - 2) < 1e-6);
    assert.ok(model.path.length > 1);
    await user.button("Restore the defaults").click();

    await user.open("customers.csv", customers(200));
    // Four in ten leave, so that is the rarer class.
    await user.field("Direction of calls").selectOption("↗ “left” rises");
    await user.field("Positive class").selectOption("stayed");
    const direction = user.field("Direction of calls").locator(":checked");
    assert.equal(await direction.textContent(), "↘ “stayed” falls");
    await user.train();
    const classifier = await user.model();
    assert.equal(classifier.positive, "stayed");
    const callers = [0, 9].map((calls) => ({ plan: "max", age: 40, calls }));
    assert.deepEqual(await classifier.predict(callers), ["stayed", "left"]);
    assert.deepEqual(classifier.options.monotone, { calls: -1 });
    await user.button("Restore the defaults").click();
    assert.equal(await direction.textContent(), "↗ “left” rises");
  });
});
