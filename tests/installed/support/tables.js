// The files that docs/recipes.md reads, each made by a known rule.

import { uniform } from "../../support/data.js";

const random = uniform(5);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const rounded = (value) => Math.round(100 * value) / 100;
const rows = (length, row) => Array.from({ length }, (_, at) => row(at));

function poisson(mean) {
  let count = 0;
  for (let product = random(); product > Math.exp(-mean); product *= random()) count++;
  return count;
}

function loan() {
  const [income, debt] = [rounded(20 + 80 * random()), rounded(50 * random())];
  const home = random() < 0.5 ? "rented" : "owned";
  const logOdds = -4.6 + debt / 12 - income / 60 + (home === "rented" ? 0.4 : 0);
  return { income, debt, home, defaulted: random() < 1 / (1 + Math.exp(-logOdds)) ? "yes" : "no" };
}

/** In the north, 0.3 exp(0.15 points) claims a year. */
function policy() {
  const [points, years] = [Math.floor(10 * random()), rounded(0.2 + 3 * random())];
  const region = random() < 0.5 ? "north" : "south";
  const rate = (region === "north" ? 0.3 : 0.2) * Math.exp(0.15 * points);
  return { points, region, years, claims: poisson(rate * years) };
}

/** At a price of 10, 100 are sold, and 150 on a Saturday, with a deviation of 5. */
function day(at) {
  const [date, price] = [new Date(Date.UTC(2023, 0, 1 + at)), rounded(8 + 4 * random())];
  const sold = Math.round(200 - 10 * price + (date.getUTCDay() === 6 ? 50 : 0) + 5 * normal());
  return { day: date.toISOString().slice(0, 10), price, sold };
}

function assay() {
  const row = Object.fromEntries(rows(40, (at) => [`gene${at}`, rounded(normal())]));
  return { ...row, yield: rounded(3 * row.gene4 - 2 * row.gene17 + normal()) };
}

export const TABLES = {
  "loans.csv": rows(2000, loan),
  "policies.csv": rows(1500, policy),
  "sales.csv": rows(731, day),
  "assays.csv": rows(200, assay),
};
