import assert from "node:assert/strict";
import { test } from "node:test";
import { loadModel, optionSchema } from "tabfit";
import { customers, flats } from "./support/files.js";
import { assertShows, numberIn, visit } from "./support/site.js";

test("training", async (t) => {
  const { page, user } = await visit(t);
  const legend = async () =>
    (await page.locator("#convergence figcaption span").allInnerTexts()).map((text) => text.trim());

  await t.test("a sample trains in one click, with its credit", async () => {
    await page.getByRole("button", { name: "Penguins" }).click();
    await page.getByText("Palmer Station").waitFor();
    assert.ok(numberIn(await user.score("#results", "Accuracy")) > 0.9);
    assert.equal((await user.table("Confusion matrix")).length, 3);
    const shares = (await user.table("Models that auto tried")).map((row) => numberIn(row[2]));
    assert.ok(Math.abs(shares.reduce((sum, share) => sum + share) - 1) < 0.01);
  });

  await t.test("the synthetic VW sample learns from its crossed namespaces", async () => {
    await user.idle();
    await user.button("Clicks").click();
    await page.getByText("On 6,000 held-out rows").waitFor();
    await page.getByText("Synthetic: made up by this page").waitFor();
    assert.match((await user.table("Coefficients"))[0][0], /likes=(\w+).*topic=\1/);
  });

  await t.test("a regression shows the rule's coefficients and its noise", async () => {
    await user.open("flats.csv", flats(1000));
    assert.equal(await user.field("Algorithm").inputValue(), "auto");
    await page.getByText("Regression: it predicts a number.").waitFor();
    await user.field("Algorithm").selectOption("cg");
    await user.set("L2 penalty", "0");
    await user.train();
    const [rooms, area] = await user.table("Coefficients");
    assertShows(rooms[2], 20, 0.005);
    assertShows(area[2], 3, 0.005);
    assertShows(await user.score("#results", "MAE"), 0.5, 0.06);
    await page.getByRole("img", { name: "Predicted against actual" }).waitFor();
    await user.button("Restore the defaults").click();
  });

  await t.test("each algorithm has its sentence and its own settings", async () => {
    const { choices } = optionSchema.train.find(({ name }) => name === "algorithm");
    const own = { leaves: ["auto", "gbdt", "goss"], topRate: ["goss"], stageSize: ["svrg"] };
    for (const { value, description } of choices) {
      await user.field("Algorithm").selectOption(value);
      await page.getByText(description).waitFor();
      for (const [name, owners] of Object.entries(own)) {
        assert.equal(await page.locator(`[name=${name}]`).count(), Number(owners.includes(value)));
      }
    }
  });

  await t.test("a bad setting is named, and its remedy leads to it", async () => {
    await user.field("Algorithm").selectOption("gbdt");
    await user.set("Leaves", "many");
    await user.button("Train").click();
    assert.match(await page.getByRole("alert").innerText(), /Leaves must be a whole number/);
    await user.button("Change “Leaves”").click();
    await page.locator("[name=leaves]:focus").waitFor();
    await user.set("Leaves", "");
  });

  await t.test("Stop keeps the model, leaving asks first, and runs share the plot", async () => {
    await user.set("Iterations", "1000000");
    await user.set("Learning rate", "0.0001");
    await user.set("Early stopping", "0");
    await user.button("Train").click();
    await page.getByText(/^Iteration \d+/).waitFor();
    assert.match(await page.locator(".threads").innerText(), /at work/);
    await page.getByText("Stop keeps the latest model.").waitFor();
    const asked = page.waitForEvent("dialog");
    await page.close({ runBeforeUnload: true });
    await (await asked).dismiss();
    await user.button("Stop").click();
    await user.idle();
    assert.match((await user.runs())[0].Ended, /^Stopped/);
    assert.equal((await loadModel(await user.download("Download model"))).stopReason, "stopped");
    const lines = [
      "#3 cg, training",
      "#3 cg, validation",
      "#4 gbdt, training",
      "#4 gbdt, validation",
    ];
    assert.deepEqual(await legend(), lines);
    await user.field("Plot run 3").uncheck();
    assert.deepEqual(await legend(), lines.slice(2));
    await user.button("Restore the defaults").click();
  });

  const race = async (name, size) => {
    await user.button(name).click();
    await user.idle();
    const rows = (await user.runs()).slice(0, size).reverse();
    return rows.map((row) => ({
      name: row.Run.match(/^#\d+ (.*)race$/)[1],
      objective: numberIn(row.Objective),
    }));
  };

  await t.test("the linear solvers race to one minimum", async () => {
    await user.open("customers.csv", customers(500));
    await user.set("Time limit (s)", "1000");
    const racers = await race("Race the linear solvers", 6);
    assert.deepEqual(
      racers.map(({ name }) => name),
      ["cd", "cg", "svrg", "momentum", "sgd", "adagrad"],
    );
    for (const [place, { objective }] of racers.entries()) {
      assertShows(`${objective}`, racers[0].objective, place < 4 ? 1e-5 : 1e-2);
    }
    await page
      .getByRole("img", { name: /Distance from the best objective against seconds/ })
      .waitFor();
    await page.getByLabel("Passes").check();
    await page.getByRole("img", { name: /against passes over the data/ }).waitFor();
    assert.equal((await legend()).length, 6);
  });

  await t.test("the selectors race, and so do goss and gbdt", async () => {
    const racers = await race("Race cd's selectors", 5);
    const selectors = ["cyclic", "shuffle", "random", "greedy", "thrifty"];
    assert.deepEqual(
      racers.map(({ name }) => name),
      selectors.map((name) => `cd ${name}`),
    );
    for (const { objective } of racers) assertShows(`${objective}`, racers[0].objective, 1e-5);
    const trees = await race("Race goss against gbdt", 2);
    assert.deepEqual(
      trees.map(({ name }) => name),
      ["gbdt", "goss"],
    );
  });

  await t.test("a leak is reported with a way to leave it out", async () => {
    const leaky = flats(300)
      .replace(/,([^,\n]+)\n/g, ",$1,$1\n")
      .replace("price,", "invoice,");
    await user.open("leaky.csv", leaky);
    await user.train("gbdt");
    await user.button("Leave out invoice").click();
    // The run is repeated as it was, whatever the form and the preview have become.
    await user.field("Algorithm").selectOption("cd");
    await user.field("Type of rooms").selectOption("category");
    await page.getByText("and 3 more").waitFor();
    await user.button("Run again").click();
    await user.idle();
    const { options, columns } = await user.model();
    assert.deepEqual([options.algorithm, columns[1].type], ["gbdt", "number"]);
    assert.deepEqual(
      (await user.table("Importance")).map(([name]) => name),
      ["area", "rooms"],
    );
  });

  await t.test("a typed number keeps its point where the file had decimal commas", async () => {
    await user.open("commas.csv", flats(200).replaceAll(",", ";").replaceAll(".", ","));
    await user.train("cg");
    await user.field("rooms").fill("1");
    await user.field("area").fill("80.125");
    await page.locator("output", { hasText: /^2(59|60|61)/ }).waitFor();
  });

  await t.test("a file whose answers are all blank is scored without a warning", async () => {
    await user.give("Choose a file to score", "blank.csv", "area;rooms;price\n50;2;\n60;3;\n");
    await page.getByText("2 rows of blank.csv").waitFor();
    assert.doesNotMatch(await page.locator("#use").innerText(), /could not be checked/);
  });

  await t.test("a LibSVM file's whole-number labels can be classes", async () => {
    const lines = Array.from({ length: 90 }, (_, row) => `${row % 3} ${1 + (row % 3)}:1 9:${row}`);
    await user.open("three.svm", lines.join("\n"));
    await page.getByText("Regression: it predicts a number.").waitFor();
    await user.button("Treat its 3 values as classes").click();
    await page.getByText("Classification into 3 classes: 0, 1 and 2.").waitFor();
    await user.train("cd");
    assert.deepEqual(
      (await user.table("Confusion matrix")).map((row) => row.slice(1).join()),
      ["6,0,0", "0,6,0", "0,0,6"],
    );
  });

  await t.test("a file too small to split can train on every row", async () => {
    await user.open("two.csv", "x,y\n1,no\n2,yes\n");
    await user.button("Train").click();
    await user.button("Learn from every row").click();
    await page.getByText("No held-out scores.").waitFor();
    await user.open("flats.csv", flats(50));
    await page.getByText("20% of the rows are held out.").waitFor();
  });
});
