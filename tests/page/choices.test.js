// What the page shows of a data set's choices is what a run uses, and they stay with their data.

import assert from "node:assert/strict";
import { test } from "node:test";
import { train } from "tabfit";
import { file } from "../formats/support/files.js";
import { customers, flats } from "./support/files.js";
import { visit } from "./support/site.js";

test("choices", async (t) => {
  const { page, user } = await visit(t);
  const settled = () => page.locator("#data .reading").waitFor({ state: "detached" });
  const typeOf = (column) => user.field(`Type of ${column}`).inputValue();
  const trainedOn = async () => {
    await user.train("cd");
    const { columns, options } = await user.model();
    return [options.target, ...columns.map(({ name, type }) => `${name} ${type}`)];
  };
  /** Sets types, and perhaps presses Cancel, before the file can have been read again. */
  const quickly = (types, cancel) =>
    page.evaluate(
      async ([types, cancel]) => {
        for (const [column, type] of Object.entries(types)) {
          const menu = document.querySelector(`[aria-label="Type of ${column}"]`);
          menu.value = type;
          menu.dispatchEvent(new Event("change"));
          await new Promise((resolve) => setTimeout(resolve));
        }
        if (cancel) document.querySelector("#data .reading button").click();
      },
      [types, cancel],
    );

  await t.test(
    "a cancelled change of type is not shown, and two quick ones both hold",
    async () => {
      await user.open("customers.csv", customers(20_000));
      await quickly({ calls: "category" }, true);
      await settled();
      assert.equal(await typeOf("calls"), "number");
      await quickly({ calls: "category", age: "category" });
      await settled();
      assert.deepEqual([await typeOf("calls"), await typeOf("age")], ["category", "category"]);
    },
  );

  const CHOSEN = ["plan", "calls category", "outcome category"];

  await t.test("they carry over to a newer export, also with another separator", async () => {
    await user.field("Target").selectOption("plan");
    await user.field("Learn from age").uncheck();
    await user.open("newer.csv", customers(200, 2).replaceAll(",", ";"));
    await page.getByText("took your choices").waitFor();
    assert.deepEqual(await trainedOn(), CHOSEN);
  });

  await t.test("a stray paste or a file of notes can be undone", async () => {
    await page.evaluate(() => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "Dear Ada\nThe figures follow\n");
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    });
    await page.getByRole("heading", { name: "pasted.txt" }).waitFor();
    await user.inView(user.button("Undo and go back"));
    await user.drop(page.locator("body"), { "notes.txt": "milk\neggs\nflour\n" });
    await page.getByText("It replaced pasted.txt.").waitFor();
    await user.button("Undo and go back").click();
    await page.getByText("It replaced newer.csv.").waitFor();
    await user.button("Undo and go back").click();
    await page.getByText("200 rows · 5 columns").waitFor();
    assert.deepEqual(await trainedOn(), CHOSEN);
  });

  await t.test("a kept file opens with its latest choices", async () => {
    await user.field("Keep this file in the browser").check();
    await user.field("Learn from outcome").uncheck();
    await user.train("cd");
    await page.reload();
    await page.getByText("200 rows · 5 columns").waitFor();
    assert.deepEqual(await trainedOn(), CHOSEN.slice(0, 2));
  });

  await t.test("an encoding is not forced on an export that is UTF-8", async () => {
    const towns = "town,y\nMálaga,1\nOslo,2\n";
    await user.give("Choose a data file", "old.csv", Buffer.from(towns, "latin1"));
    await user.button("Read as Western European (windows-1252)").click();
    await page.getByRole("heading", { name: "old.csv" }).waitFor();
    for (const encoding of ["latin1", "utf8"]) {
      await user.open(`${encoding}.csv`, Buffer.from(towns, encoding));
      assert.equal((await user.table("Preview"))[0][0], "Málaga");
    }
  });

  await t.test("nothing carries over to other data", async () => {
    const lines = (label) => Array.from({ length: 60 }, (_, row) => `${label(row)} | x:${row}`);
    await user.open("three.vw", lines((row) => row % 3).join("\n"));
    await user.button("Treat its 3 values as classes").click();
    await page.getByText("Classification into 3 classes").waitFor();
    await user.open("amounts.vw", lines((row) => 7 * row).join("\n"));
    await user.train("cd");
    assert.equal((await user.model()).loss, "squared");
  });

  await t.test("a direction holds in the model", async () => {
    await user.open("flats.csv", flats(200));
    await user.field("Direction of rooms").selectOption("↘ falls");
    await user.train("cd");
    const rows = [1, 5].map((rooms) => ({ area: 80, rooms }));
    const [few, many] = await (await user.model()).predict(rows);
    // The price truly rises by 80, so the best that a falling model can do is to stay level.
    assert.equal(many, few);
    assert.match((await user.runs())[0].Run, /falls with rooms/);
  });

  await t.test("a run is updated with more rows, as the package would", async () => {
    await user.field("Direction of rooms").selectOption("any direction");
    await user.train("cd");
    const init = await user.model();
    const label = page.getByLabel(/^Update #\d+ with more rows$/);
    const give = (name, text) =>
      label.setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
    await give("other.csv", customers(10));
    await user.inView(page.getByRole("alert"));
    assert.match(await page.getByRole("alert").innerText(), /was not updated with other\.csv/);
    const more = "area,rooms,price\n50,2,900\n";
    await give("more.csv", more);
    await page.getByText(/^#\d+ with more rows/).waitFor();
    const expected = await train(more, { target: "price", init });
    const actual = await (await user.model()).predict(more);
    assert.deepEqual(actual, await expected.predict(more));
    assert.ok(actual[0] > (await init.predict(more))[0] + 1);
  });
});

test("workbooks, Parquet, Arrow and JSON", async (t) => {
  const { page, user } = await visit(t);
  await user.open("report.xlsx", file("report.xlsx"));
  assert.equal(await user.field("Sheet").inputValue(), "Rents & rises");
  assert.deepEqual((await user.table("Preview"))[0], ["2024-01-31", "Åre", "7", "1900"]);
  await user.field("Type of rent").selectOption("category");
  await user.field("Sheet").selectOption("Lists");
  await page.getByText("2 rows · 2 columns").waitFor();
  assert.deepEqual((await user.table("Preview")).join(" "), "Åre,3 Köln,1000");
  await user.field("Sheet").selectOption("Empty");
  await user.inView(page.getByRole("alert"));
  assert.equal(await page.locator(".file").getByLabel("Sheet").inputValue(), "Lists");
  await page.getByRole("alert").locator("select[name=sheet]").selectOption("Rents & rises");
  await page.getByText("4 rows · 4 columns").waitFor();

  const facts = async () => Object.fromEntries(await user.table("Data and settings", "attached"));
  await t.test("confirming the sheet that was picked changes nothing", async () => {
    await user.open("merged.xlsx", file("merged.xlsx"));
    await user.field("Type of spring").selectOption("category");
    await page.locator("#data th.category", { hasText: "spring" }).waitFor();
    await user.field("Target").selectOption("autumn");
    await user.set("Share held out", "0");
    await user.train("cd");
    assert.equal((await facts()).Sheet, "Sales");
    await user.button("That is the right sheet").click();
    await user.button("That is the right sheet").waitFor({ state: "detached" });
    assert.equal(await user.field("Type of spring").inputValue(), "category");
    assert.equal(await page.getByText(/Not the open file|replaced another sheet/).count(), 0);
  });

  await t.test("scoring starts from the run's sheet, and an update asks first", async () => {
    await user.field("Sheet").selectOption("Formulas");
    await page.getByText("2 rows · 2 columns").waitFor();
    await user.set("Share held out", "0");
    await user.train("cd");
    await user.give("Choose a file to score", "next.xlsx", file("merged.xlsx"));
    await page.getByRole("status").getByText("2 rows of next.xlsx").waitFor();
    assert.equal(await user.field("Sheet to score").inputValue(), "Formulas");

    await user.give("Update #2 with more rows", "next.xlsx", file("merged.xlsx"));
    assert.equal(await user.field("Sheet to learn from").inputValue(), "Formulas");
    assert.equal((await user.runs()).length, 2);
    await user.field("Sheet to learn from").selectOption("Sales");
    await user.button("Learn from this sheet").click();
    await page.getByRole("alert").getByLabel("Sheet to learn from").selectOption("Formulas");
    await user.button("Learn from this sheet").click();
    await page.getByText(/^#2 with more rows/).waitFor();
    const { Data, Sheet } = await facts();
    assert.match(`${Sheet} of ${Data}`, /^Formulas of next\.xlsx, 2 rows/);
  });

  const csv = file("customers.csv");
  const options = { target: "churned", algorithm: "cd", validation: 0.2, seed: 1 };
  const expected = await (await train(csv, options)).predictRaw(csv);
  for (const name of ["xlsxwriter.xlsx", "polars.parquet", "lz4.arrow", "records.json"]) {
    await user.open(name, file(`same/${name}`));
    await user.train("cd");
    assert.match((await user.runs())[0].Data, new RegExp(`^${name}`));
    assert.deepEqual(await (await user.model()).predictRaw(csv), expected, name);
  }
});
