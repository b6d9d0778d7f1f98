import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { loadModel } from "tabfit";
import { customers, flats } from "./support/files.js";
import { visit } from "./support/site.js";

const SCREENS = {
  "a light desktop": { colorScheme: "light" },
  "a dark phone": { colorScheme: "dark", viewport: { width: 360, height: 740 } },
};

for (const [screen, profile] of Object.entries(SCREENS)) {
  test(`on ${screen}, axe finds no fault and nothing overflows`, async (t) => {
    const { page, user } = await visit(t, { profile });
    const inspect = async () => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    };
    await inspect();
    await user.open("customers.csv", customers(300));
    await user.set("Seed", "2");
    await user.train("cd");
    await user.give("Choose a file to score", "fresh.csv", customers(50, 2));
    await user.button("Download predictions").waitFor();
    await user.give("Choose a data file", "bad.csv", "a,b\n1,2\n1,2,3\n4,5\n");
    await page.getByRole("alert").waitFor();
    await inspect();
    const plots = await page
      .locator(".plot:has(figcaption)")
      .evaluateAll((all) =>
        all.map((plot) => [
          plot.querySelector("[role=img]").ariaLabel,
          ...[...plot.querySelectorAll(".label")].map((label) => label.textContent),
          plot.querySelectorAll("figcaption span").length,
        ]),
      );
    assert.deepEqual(plots, [
      ["Training and validation loss against iterations", "Iterations", "Loss (logistic)", 2],
      ["Precision against recall", "Recall", "Precision", 3],
      ["ROC curve", "False positive rate", "True positive rate", 3],
      ["Calibration", "Predicted probability", "Share that came true", 2],
    ]);
  });
}

test("the keyboard alone leads from a file to a model", async (t) => {
  const { page, user } = await visit(t);
  const tabTo = async (control) => {
    await control.waitFor();
    for (let presses = 0; presses < 120; presses++) {
      if (await control.evaluate((element) => element === document.activeElement)) return;
      await page.keyboard.press("Tab");
    }
    assert.fail(`Tab never reached ${control}`);
  };
  const chooser = page.waitForEvent("filechooser");
  await tabTo(user.field("Choose a data file"));
  await page.keyboard.press("Space");
  await (await chooser).setFiles({
    name: "flats.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(flats(200)),
  });
  await page.getByText("200 rows").waitFor();
  await tabTo(user.field("Algorithm"));
  await page.keyboard.press("ArrowDown");
  await tabTo(user.button("Train"));
  await page.keyboard.press("Enter");
  await tabTo(user.button("Download model"));
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.keyboard.press("Enter"),
  ]);
  const model = await loadModel(await readFile(await download.path()));
  assert.deepEqual([model.options.algorithm, model.options.target], ["gbdt", "price"]);
});
