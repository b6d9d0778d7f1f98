// Files of every kind to score, models of other tools, and code that repeats any run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel, train } from "tabfit";
import { ask } from "../export/support/tools.js";
import { DECODED, file } from "../formats/support/files.js";
import { flats } from "./support/files.js";
import { CLIPBOARD, predictions, runCode } from "./support/outputs.js";
import { visit } from "./support/site.js";

test("Use", async (t) => {
  const visited = await visit(t, { profile: CLIPBOARD });
  const { page, user } = visited;
  const open = async (name, contents) => {
    await user.give("Open a saved model", name, contents);
    await page.locator("#results header").getByText(name).waitFor();
  };
  const score = async (name, contents) => {
    await user.give("Choose a file to score", name, contents);
    await page.getByText(`rows of ${name}`).last().waitFor();
    return predictions(user);
  };

  await t.test("Parquet, Arrow, a workbook and JSON are scored like the CSV file", async () => {
    const model = await train(file("customers.csv"), {
      target: "churned",
      algorithm: "gbdt",
      iterations: 10,
    });
    await open("churn.tabfit", await model.save());
    const expected = await model.predict(file("customers.csv"));
    for (const name of [...DECODED, "same/records.json"]) {
      const rows = await score(name.replace("same/", ""), file(name));
      assert.deepEqual(
        rows.map((row) => row.prediction),
        expected,
      );
      assert.equal(
        await user.score("#use", "AUC"),
        (await model.evaluate(file(name))).auc.toFixed(3),
      );
    }
  });

  await t.test("a workbook's first sheet fails in view, and another can be chosen", async () => {
    const sizes = "size,n\n1,2\n2,4\n3,6\n";
    const model = await train(sizes, { target: "n", algorithm: "cg", l2: 0 });
    await open("sizes.tabfit", await model.save());
    await user.give("Choose a file to score", "report.xlsx", file("report.xlsx"));
    await user.inView(page.getByRole("alert").filter({ hasText: "report.xlsx was not scored" }));
    await user.field("Sheet to score").selectOption("Lists");
    const rows = await predictions(user);
    assert.deepEqual(
      rows.map((row) => Math.round(row.prediction)),
      [6, 2000],
    );
  });

  for (const library of ["lightgbm", "xgboost"]) {
    await t.test(`a model of ${library} gives that tool's predictions`, async () => {
      const theirs = await ask("trained", "", { library, settings: {} });
      const names = (await loadModel(theirs.text)).columns.map(({ name }) => name);
      const csv = `${[names, ...theirs.rows.slice(0, 20)].join("\n")}\n`;
      await open(`${library}.model`, theirs.text);
      const rows = await score(`${library}.csv`, csv);
      assert.equal(rows.length, 20);
      for (const [at, { prediction }] of rows.entries())
        assert.ok(Math.abs(prediction - theirs.predictions[at]) < 1e-4, prediction);
      assert.doesNotMatch(await page.locator("#use").innerText(), /could not be checked/);
      const files = { [`${library}.model`]: theirs.text, "rows.csv": csv };
      const written = await runCode(visited, files, {
        input: ["rows.csv"],
        output: "predictions.csv",
      });
      assert.deepEqual(written, await user.download("Download predictions"));
    });
  }

  await t.test("a dropped binary model of XGBoost is told how to be saved", async () => {
    await user.drop(page.locator("body"), { "trees.ubj": "{L\0\0\0\0\0\0\0\x07learner{" });
    await page.getByText(/trees\.ubj was not opened.*XGBoost's binary model/).waitFor();
  });

  const towns = (count, seed) =>
    flats(count, seed)
      .replace("area", "town,area")
      .replace(/\n(?=\d\d\.)/g, "\nKöln,")
      .replace(/\n(?=\d)/g, "\nÅre,");
  const latin = (text) => Buffer.from(text, "latin1");
  const sameScores = async (bytes) => {
    const [repeated, original] = [
      await loadModel(bytes),
      await loadModel(await user.download("Download model")),
    ];
    assert.deepEqual(repeated.columns, original.columns);
    assert.deepEqual(
      await repeated.predictRaw(towns(20, 3)),
      await original.predictRaw(towns(20, 3)),
    );
  };

  await t.test("scoring knows the run's encoding, and the code its corrections", async () => {
    await user.give("Choose a data file", "towns.csv", latin(towns(100)));
    await user.button("Read as Western European (windows-1252)").click();
    await user.field("Type of rooms").selectOption("category");
    await page.locator("#data th.category", { hasText: "rooms" }).waitFor();
    await user.train("cd");
    const rows = await score("latin.csv", latin(towns(20, 2)));
    assert.deepEqual(new Set(rows.map((row) => row.town)), new Set(["Köln", "Åre"]));
    assert.deepEqual(await score("utf8.csv", towns(20, 2)), rows);
    await sameScores(await runCode(visited, { "towns.csv": latin(towns(100)) }));
  });

  await t.test("the code of an opened model reads as that model did", async () => {
    const read = { types: { rooms: "category" }, missing: ["Åre"] };
    const options = { target: "price", algorithm: "cd", validation: 0.2, ignore: ["area"], read };
    const saved = await (await train(towns(100), options)).save();
    await open("towns.tabfit", saved);
    const files = { "towns.tabfit": saved, "data.csv": towns(100) };
    await sameScores(await runCode(visited, files, { input: ["data.csv"] }));
  });

  await t.test("the code of pasted rows needs no file", async () => {
    await user.button("Paste rows").click();
    await user.field("Rows to read").fill(towns(60, 4));
    await user.button("Read these rows").click();
    await page.getByText("60 rows · 4 columns").waitFor();
    await user.train("cd");
    await page.locator("pre", { hasText: "Köln" }).waitFor();
    await sameScores(await runCode(visited, {}));
  });
});
