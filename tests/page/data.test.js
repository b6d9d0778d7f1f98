import assert from "node:assert/strict";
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

  await t.test("a totals row can be left out", async () => {
    await user.give(
      "Choose a data file",
      "sums.csv",
      "item,x,y\na,1,5\nb,2,7\nc,4,1\nTotal,7,13\n",
    );
    await user.button("Leave out the last row").click();
    await page.getByText("3 rows · 3 columns").waitFor();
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
  });

  await t.test("rows can be pasted, and a file dropped", async () => {
    await user.button("Paste rows").click();
    await user.field("Rows to read").fill("x\ty\n1\t2\n3\t4\n");
    await user.button("Read these rows").click();
    await page.getByText("2 rows · 2 columns").waitFor();
    await page.evaluate((text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "flats.csv"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, flats(50));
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
