// Runs that between them reach every solver, loss and kind of input. This also runs in browsers.

import { customers, matrix, toCsv, uniform } from "../../support/data.js";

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

function libsvm() {
  const line = ({ age, city, spend, churned }) =>
    `${churned === "yes" ? 1 : 0} 1:${spend ?? 0} ${city.length}:1 ${10 + age}:0.5\n`;
  return customers(ROWS).map(line).join("");
}

/** Runs on files. */
export function runs() {
  const [csv, vw, svm] = [table(ROWS), vowpalWabbit(), libsvm()];
  const plain = { target: "churned", ignore: ["note"], iterations: 4 };
  const linear = ["cd", "cg", "svrg", "momentum", "sgd", "adagrad"];
  return [
    [csv, { ...plain, algorithm: "gbdt", validation: 0.2, rowSample: 0.8, columnSample: 0.8 }],
    [csv, { ...plain, algorithm: "goss", learningRate: 0.5, iterations: 6 }],
    [csv, { ...plain, algorithm: "gbdt", target: "city" }],
    ...["squared", "poisson", "huber", "quantile", "tweedie"].map((loss) => [
      csv,
      { ...plain, algorithm: "gbdt", target: "visits", loss },
    ]),
    ...Object.entries({ cd: "squared", cg: "poisson", momentum: "huber", sgd: "quantile" }).map(
      ([algorithm, loss]) => [csv, { ...plain, algorithm, target: "visits", loss }],
    ),
    [csv, { ...plain, algorithm: "adagrad", loss: "hinge" }],
    [csv, { ...plain, algorithm: "cd", target: "age", loss: "gamma" }],
    [csv, { ...plain, algorithm: "gbdt", target: "age", validation: 0.2, monotone: { visits: 1 } }],
    [csv, { target: "age", ignore: ["note", "shop"], algorithm: "cd", l1: "cv" }],
    [svm, { algorithm: "gbdt", loss: "logistic", iterations: 3 }],
    [svm, { algorithm: "svrg", l1: 1e-4, iterations: 3 }],
    ...linear.map((algorithm) => [csv, { ...plain, algorithm }]),
    [csv, { target: "city", loss: "softmax", algorithm: "cd", l1: 1e-4, iterations: 3 }],
    [vw, { algorithm: "adagrad", interactions: ["ui"], iterations: 2 }],
    [vw, { algorithm: "gbdt", iterations: 3 }],
    [table(300), { target: "churned", algorithm: "auto", ignore: ["note", "shop"] }],
  ].map(([text, options]) => ({ text, options: { ...options, seed: 5 } }));
}

/** Runs on dense matrices, whose two precisions have kernels of their own. */
export function matrixRuns() {
  const singles = matrix(ROWS, 10);
  const doubles = { ...singles, dense: Float64Array.from(singles.dense, (value) => value / 3) };
  return [singles, doubles].flatMap((matrix) =>
    ["gbdt", "cd", "cg", "svrg"].map((algorithm) => ({
      matrix,
      options: { algorithm, iterations: 3, seed: 5 },
    })),
  );
}
