// Runs that between them reach every solver, loss and kind of column. This also runs in browsers.

import { customers, toCsv, uniform } from "../../support/data.js";

/** Enough rows that the work is shared out between threads. */
const ROWS = 20_000;

function table(count) {
  const random = uniform(3);
  const word = () => ["late", "box", "kind", "broken", "quick", "price"][Math.floor(6 * random())];
  const rows = customers(count).map((row, index) => ({
    ...row,
    joined: new Date(1.6e12 + Math.floor(1000 * random()) * 864e5).toISOString().slice(0, 10),
    visits: Math.floor((random() * row.age) / 10),
    shop: `s${Math.floor(300 * random())}`,
    note: `${word()} ${word()} and ${word()} then ${word()} ${word()} w${index % 700}`,
  }));
  return toCsv(rows);
}

function vowpalWabbit() {
  const line = ({ age, city, spend, churned }) =>
    `${churned === "yes" ? 1 : -1} |u ${city} age${age} |i spend:${(spend ?? 0) / 100}\n`;
  return customers(ROWS).map(line).join("");
}

export function runs() {
  const [csv, vw] = [table(ROWS), vowpalWabbit()];
  const plain = { target: "churned", ignore: ["note"], iterations: 4 };
  const linear = ["cd", "cg", "svrg", "momentum", "sgd", "adagrad"];
  return [
    [csv, { ...plain, algorithm: "gbdt", validation: 0.2, rowSample: 0.8, columnSample: 0.8 }],
    [csv, { ...plain, algorithm: "goss", learningRate: 0.5, iterations: 6 }],
    [csv, { ...plain, algorithm: "gbdt", target: "city" }],
    ...["poisson", "huber", "quantile"].map((loss) => [
      csv,
      { ...plain, algorithm: "gbdt", target: "visits", loss },
    ]),
    ...linear.map((algorithm) => [csv, { ...plain, algorithm }]),
    [csv, { target: "city", algorithm: "cd", l1: 1e-4, iterations: 3 }],
    [vw, { algorithm: "adagrad", interactions: ["ui"], iterations: 2 }],
    [vw, { algorithm: "gbdt", iterations: 3 }],
    [table(300), { target: "churned", ignore: ["note", "shop"] }],
  ].map(([text, options]) => ({ text, options: { ...options, seed: 5 } }));
}
