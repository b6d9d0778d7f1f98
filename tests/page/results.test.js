// What Results and Use show of a model, checked against the rules that made its data.

import assert from "node:assert/strict";
import { test } from "node:test";
import { train } from "tabfit";
import { flats } from "./support/files.js";
import { plotted, predictions } from "./support/outputs.js";
import { assertShows, numberIn, visit } from "./support/site.js";

const table = (header, count, line) =>
  `${header}\n${Array.from({ length: count }, (_, row) => line(row).join()).join("\n")}\n`;
const day = (days) => new Date(Date.UTC(2024, 0, 1 + days)).toISOString().slice(0, 10);
const near = (value, expected, tolerance) =>
  assert.ok(Math.abs(value - expected) <= tolerance, `${value} is not ${expected}`);

test("a number", async (t) => {
  const { page, user } = await visit(t);
  const file = flats(400);
  await user.open("flats.csv", file);
  await user.train("cd");

  await t.test("each column's effect has its slope", async () => {
    for (const [name, slope] of Object.entries({ area: 3, rooms: 20 })) {
      const [points] = (await plotted(page, `Effect of ${name}`)).series;
      const [[x0, y0], [x1, y1]] = [points[0], points.at(-1)];
      near((y1 - y0) / (x1 - x0), slope, slope / 50);
    }
  });

  await t.test("without a penalty there is a table of coefficients", async () => {
    await user.button("Train without a penalty, for standard errors").click();
    const rows = await user.table("Table of coefficients");
    assert.deepEqual(
      rows.map(([name]) => name),
      ["intercept", "area", "rooms"],
    );
    const [, estimate, error, p, low, high] = rows[1];
    assertShows(estimate, 3, 0.002);
    // The deviation of the noise, over that of the area and the root of the rows.
    near(numberIn(error), 2 / 90 / Math.sqrt(400), 1e-4);
    assert.ok(p === "<0.0001" && numberIn(low) <= 3 && numberIn(high) >= 3, rows[1].join());
  });

  await t.test("what-if and the download have intervals, and reasons on request", async () => {
    await user.field("area").fill("100");
    await user.field("rooms").fill("3");
    await page.locator("output", { hasText: /^3(59\.[89]|60)/ }).waitFor();
    const [, lower, upper] = /from (\S+) to (\S+)/.exec(
      await page.locator(".interval").innerText(),
    );
    near(Number(lower), 359.2, 0.4);
    near(Number(upper), 360.8, 0.4);

    await user.give("Choose a file to score", "fresh.csv", flats(500, 2));
    const covered = (rows) =>
      rows.filter((row) => +row.lower <= +row.price && +row.price <= +row.upper).length / 500;
    const plain = await predictions(user);
    near(covered(plain), 0.8, 0.1);
    assert.ok(!("reason_1" in plain[0]));
    await user.field("Level of the file's intervals").selectOption("50%");
    await user.field("Add each row's reasons").check();
    const rows = await predictions(user);
    near(covered(rows), 0.5, 0.12);
    for (const row of rows.filter(({ area }) => area > 100))
      assert.ok(row.reason_1 === "area" && row.reason_1_value > 60, JSON.stringify(row));
    assert.equal((await user.table("The first predictions"))[0][3], rows[0].reason_1);
  });

  await t.test("a penalty chosen by cross-validation shows its path", async () => {
    await user.set("L1 penalty", "cv");
    await user.train("cd");
    const options = { target: "price", algorithm: "cd", l1: "cv", seed: 1, validation: 0.2 };
    const { path } = await train(file, options);
    const [losses] = (await plotted(page, "Cross-validated loss against the penalty")).series;
    assert.equal(losses.length, path.length);
    near(losses[0][1], path[0].loss, path[0].loss / 100);
    const [rooms, area] = (await plotted(page, "Weights against the penalty")).series;
    near(rooms[0][1], 0, 0.1);
    near(rooms.at(-1)[1], 20, 0.3);
    near(area.at(-1)[1], 3, 0.1);
  });
});

test("dates, weights and awkward values are shown as they are", async (t) => {
  const profile = { viewport: { width: 360, height: 640 }, timezoneId: "Asia/Tokyo" };
  const { page, user } = await visit(t, { profile });

  await t.test("sales over time, on an axis near a million", async () => {
    const sales = (row) => 1_000_200 + row + (row % 3);
    await user.open(
      "sales.csv",
      table("day,sales", 200, (row) => [day(row), sales(row)]),
    );
    await user.train("cg");
    const x = (label) => (Date.parse(`${label} UTC`) - Date.UTC(2024, 0, 1)) / 864e5;
    const plot = await plotted(page, "Actual and predicted over time", { x, y: numberIn });
    assert.ok(
      plot.yLabels.every((label) => /^1,000,[34]\d\d$/.test(label)),
      `${plot.yLabels}`,
    );
    const [actual, predicted] = plot.series;
    assert.deepEqual(
      actual.map((point) => point.map(Math.round)),
      Array.from({ length: 40 }, (_, row) => [160 + row, sales(160 + row)]),
    );
    near(predicted[0][1], sales(160), 10);
  });

  await t.test("a date as the target", async () => {
    const line = (row) => [row % 50, day(2 * (row % 50) + (row % 7) - 3)];
    await user.open("parts.csv", table("size,ready", 300, line));
    await user.train("cg");
    await page.getByText(/is off by (1\.\d+ days|[34]\d(\.\d)? hours) on average/).waitFor();
    assert.match((await user.runs())[0].Score, /days|hours/);
    await user.field("size").fill("30");
    await page.locator("output", { hasText: day(60) }).waitFor();
    assert.match(
      (await plotted(page, "Predicted against actual")).yLabels.at(-1),
      /(Mar|Apr) 2024/,
    );
  });

  await t.test("times of day", async () => {
    const line = (row) => [`${8 + (row % 8)}:00`, row % 11, `${10 + (row % 8)}:30`];
    await user.open("shifts.csv", table("start,team,end", 200, line));
    assert.equal((await user.table("Preview"))[1][0], "09:00:00");
    await user.train("gbdt");
    await user.field("start").fill("12:00");
    await page.locator("output", { hasText: /^14:(29|30)/ }).waitFor();
    await plotted(page, "Effect of start");
    assert.doesNotMatch(await page.locator("#results, #use").allInnerTexts().then(String), /1970/);
  });

  await t.test("small weights, long class names, and the answer in view on a phone", async () => {
    const names = ["Customer who stayed with us", "Customer who left for a rival"];
    const extras = Array.from({ length: 12 }, (_, column) => column);
    const line = (row) => [
      row % 2,
      0.001,
      ...extras.map((at) => (row * 7) % (at + 3)),
      names[row % 2],
    ];
    const header = ["sign", "w", ...extras.map((at) => `x${at}`), "outcome"].join();
    await user.open("weighted.csv", table(header, 200, line));
    await page.locator("#train summary").first().click();
    await user.field("Weight column").selectOption("w");
    await user.train("cd");
    await page.getByText("Each cell adds up the weights of its rows.").waitFor();
    assert.deepEqual(
      (await user.table("Confusion matrix")).map((row) => row.slice(1).join()),
      ["0.02,0", "0,0.02"],
    );
    await user.table("Probabilities");
    const isWhole = (cells) => cells.every((cell) => cell.scrollWidth <= cell.clientWidth);
    assert.ok(await page.locator(".confusion th, .bars th").evaluateAll(isWhole));
    for (const field of ["x11", "sign"]) {
      await user.field(field).evaluate((input) => input.scrollIntoView({ block: "center" }));
      await user.inView(page.locator("output"));
    }
  });

  await t.test("the class 1.10", async () => {
    const file = table("build,version", 90, (row) => [row % 3, ["1.1", "1.10", "1.2"][row % 3]]);
    await user.open("versions.csv", file);
    await user.field("Type of version").selectOption("category");
    await page.getByText("3 classes").waitFor();
    await user.train("gbdt");
    await user.give("Choose a file to score", "again.csv", file);
    const [prediction, , build, version] = (await user.table("The first predictions"))[1];
    assert.deepEqual([prediction, build, version], ["1.10", "1", "1.10"]);
  });
});
