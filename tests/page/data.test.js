import assert from "node:assert/strict";
import { mkdtemp, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { loadModel } from "tabfit";
import { customers, flats } from "./support/files.js";
import { visit } from "./support/site.js";

test("reading", async (t) => {
  const { page, user } = await visit(t);
  const shows = (text) =>
    page.getByLabel("Preview").getByText(text, { exact: true }).first().waitFor();

  await t.test(
    "the preview gives types, missing shares and ranges, and a type can be changed",
    async () => {
      await user.open("customers.csv", customers(400));
      assert.equal(await user.field("Type of plan").inputValue(), "category");
      await shows("25% missing");
      await page.getByRole("img", { name: "Distribution of calls, from 0 to 9" }).waitFor();
      await user.field("Type of calls").selectOption("category");
      await shows("and 8 more");
    },
  );

  await t.test("an identifier is left out for any algorithm, and can be put back", async () => {
    const columns = async () => {
      await user.train("gbdt");
      const model = await loadModel(await user.download("Download model"));
      return model.columns.map(({ name }) => name);
    };
    await page.getByText("Left out: customer_id. It looks like an identifier.").waitFor();
    assert.deepEqual(await columns(), ["plan", "age", "calls"]);
    await user.button("Put back").click();
    await user.field("Learn from age").uncheck();
    assert.deepEqual(await columns(), ["customer_id", "plan", "calls"]);
  });

  await t.test("a bad file names its line, and costs neither the data nor the runs", async () => {
    await user.give("Choose a data file", "bad.csv", 'a,b\n1,"open\n2,x\n3,y\n');
    assert.match(await page.getByRole("alert").innerText(), /bad\.csv was not read\..*line 2/is);
    await user.button("Go on with customers.csv").click();
    await page.getByText("400 rows · 5 columns").waitFor();
    assert.equal((await user.runs()).length, 2);
  });

  await t.test("an encoding error offers its remedy", async () => {
    await user.give(
      "Choose a data file",
      "old.csv",
      Buffer.from("town,y\nMálaga,1\nOslo,2\n", "latin1"),
    );
    await user.button("Read as Western European (windows-1252)").click();
    await shows("Málaga");
  });

  await t.test("an ambiguous date order offers both readings", async () => {
    await user.give("Choose a data file", "days.csv", "day,y\n03/04/2024,1\n05/06/2024,2\n");
    await user.button("The month comes first").click();
    await shows("2024-03-04");
  });

  await t.test("a last row that may be totals can be left out, and put back", async () => {
    await user.open("sums.csv", "item,x,y\na,1,5\nb,2,7\nc,4,1\nTotal,7,13\n");
    await user.button("Keep every row").waitFor();
    assert.equal(await user.button("Leave out the last row").count(), 0);
    await user.open("doubt.csv", "item,x,y\na,1,5\nb,2,7\nc,4,1\nTotal,9,20\n");
    await user.button("Leave out the last row").click();
    await page.getByText("3 rows · 3 columns").waitFor();
    await user.button("Put it back").click();
    await page.getByText("4 rows · 3 columns").waitFor();
  });

  await t.test("leaving out the last row is offered only where it helps", async () => {
    const rows = flats(40).split("\n");
    const withBadRow = (at) => rows.toSpliced(at, 0, "1,2,3,4,5").join("\n");
    await user.give("Choose a data file", "middle.csv", withBadRow(20));
    await page.getByRole("alert").getByText("Line 21 has 5 cells").waitFor();
    await user.inView(page.getByRole("alert"));
    await page.waitForTimeout(500);
    assert.equal(await page.getByRole("alert").getByText("Leave out the last row").count(), 0);
    await user.give("Choose a data file", "end.csv", withBadRow(41));
    await page.getByRole("alert").getByText("Leave out the last row").click();
    await page.getByText("40 rows · 3 columns").waitFor();
  });

  await t.test("a missing-value marker may hold a comma", async () => {
    await user.open("marked.csv", "x;y\n-999,0;1\n0;2\n1,5;3\n2,5;0\n");
    await page.getByText("Separator, header, encoding and more").click();
    await user.field("Missing-value markers").fill("-999,0");
    await user.field("Missing-value markers").blur();
    await shows("missing");
    assert.deepEqual((await user.table("Preview")).join(" "), "missing,1 0,2 1.5,3 2.5,0");
  });

  await t.test("times of day and dates are shown as such", async () => {
    await user.open("times.csv", "at,due\n08:15,2024-03-05\n17:40,2024-07-20\n12:00,2024-05-01\n");
    assert.match((await user.table("Preview"))[0].join(), /^08:15(:00)?,2024-03-05$/);
    await page.getByRole("img", { name: "Distribution of at, from 08:15 to 17:40" }).waitFor();
    await page.getByText("Regression: it predicts a date.").waitFor();
  });

  await t.test("a title above the table can be confirmed", async () => {
    await user.open("titled.csv", `Flats sold\n\n${flats(20)}`);
    await user.button("That is right").click();
    await page.locator("#data .callout").waitFor({ state: "detached" });
    await page.getByText("20 rows · 3 columns").waitFor();
  });

  await t.test("the header and separator can be corrected", async () => {
    await user.open("pairs.csv", "a;b,c\n1;2,3\n4;5,6\n");
    await page.getByText("Separator, header, encoding and more").click();
    await user.field("Separator").selectOption("Semicolon");
    await shows("b,c");
    await user.field("First row holds names").selectOption("No");
    await page.getByText("3 rows · 2 columns").waitFor();
  });

  await t.test("a thousand columns are shown a page at a time", async () => {
    const row = (cell) => Array.from({ length: 1000 }, (_, column) => cell(column)).join();
    await user.open("wide.csv", [row((c) => `x${c}`), row((c) => c), row((c) => -c)].join("\n"));
    await user.button("Next").click();
    await page.getByText("31–60 of 1,000").waitFor();
    await page.locator("#data").getByLabel("Find a column").fill("x777");
    assert.deepEqual(await user.table("Preview"), [["777"], ["-777"]]);
    await user.open("narrow.csv", "a,b\n1,2\n3,4\n");
    assert.deepEqual((await user.table("Preview")).join(" "), "1,2 3,4");
  });

  await t.test("rows can be pasted, and are kept for mending if they cannot be read", async () => {
    const bad = 'x\ty\n1\t"2\n3\t4\n5\t6\n';
    await user.button("Paste rows").click();
    await user.field("Rows to read").fill(bad);
    await user.button("Read these rows").click();
    await user.inView(page.getByRole("alert"));
    assert.equal(await user.field("Rows to read").inputValue(), bad);
    await user.field("Rows to read").fill(bad.replace('"', ""));
    await user.button("Read these rows").click();
    await page.getByText("3 rows · 2 columns").waitFor();
    assert.equal(await user.field("Rows to read").count(), 0);
  });

  await t.test("a file that has changed on disk says so, and can be chosen again", async (t) => {
    const folder = await mkdtemp(join(tmpdir(), "tabfit-page-"));
    t.after(() => rm(folder, { recursive: true }));
    const path = join(folder, "edited.csv");
    await writeFile(path, flats(30));
    await user.field("Choose a data file").setInputFiles(path);
    await page.getByText("30 rows · 3 columns").waitFor();
    await writeFile(path, flats(35));
    await utimes(path, 1e9, 1e9);
    await user.field("Type of rooms").selectOption("category");
    await page.getByRole("alert").getByText("changed, moved or deleted").waitFor();
    assert.equal(await user.field("Type of rooms").inputValue(), "number");
    await user.field("Choose it again").setInputFiles(path);
    await page.getByText("35 rows · 3 columns").waitFor();
    assert.equal(await user.field("Type of rooms").inputValue(), "category");
  });

  await t.test("a file goes where it is dropped, and a second one is offered", async () => {
    await user.drop(user.field("Choose a file to score"), { "new.csv": customers(7) });
    await page.getByText("7 rows of new.csv").waitFor();
    await page.getByRole("heading", { name: "edited.csv" }).waitFor();
    await user.drop(page.locator("body"), { "first.csv": customers(9), "flats.csv": flats(50) });
    await page.getByText("9 rows · 5 columns").waitFor();
    await user.inView(page.getByText("first.csv was, but not flats.csv"));
    await user.button("Take flats.csv").click();
    await page.getByText("50 rows · 3 columns").waitFor();
  });

  // Both happen in the task after the file is chosen, so it cannot have been read by then.
  const chooseAndPress = (name, text, button) =>
    page.evaluate(
      async ([name, text, label]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        const input = document.querySelector("#data [type=file]");
        input.files = transfer.files;
        input.dispatchEvent(new Event("change"));
        await new Promise((resolve) => setTimeout(resolve));
        [...document.querySelectorAll("button")].find((b) => b.textContent === label).click();
      },
      [name, text, button],
    );

  await t.test("cancelling keeps the data that was there", async () => {
    await chooseAndPress("cancelled.csv", flats(200_000), "Cancel");
    await user.train("cd");
    assert.match((await user.runs())[0].Data, /^flats\.csv/);
  });

  await t.test("Train waits for a file that is being read", async () => {
    await chooseAndPress("late.csv", customers(30_000), "Train");
    await page.getByText("On 6,000 held-out rows").waitFor();
    await page.getByText("without customer_id").first().waitFor();
  });
});
