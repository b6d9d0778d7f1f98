// Seeded data. This module also runs in browsers.

/** Numbers from 0 up to 1, by a linear congruential generator. */
export function uniform(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Customers who leave when they are young, spend little or live in Bergen. */
export function customers(count, seed = 1) {
  const random = uniform(seed);
  return Array.from({ length: count }, () => {
    const age = 18 + Math.floor(60 * random());
    const city = ["Oslo", "Bergen", "Tromsø", "Bodø"][Math.floor(4 * random())];
    const spend = Math.floor(10_000 * random()) / 100;
    const risk = (45 - age) / 10 + (50 - spend) / 25 + (city === "Bergen" ? 2 : -1);
    const churned = risk + 3 * (random() - 0.5) > 0 ? "yes" : "no";
    return { age, city, spend: random() < 0.05 ? null : spend, churned };
  });
}

/** For cells that need no quotes. */
export function toCsv(rows) {
  return `${[Object.keys(rows[0]), ...rows.map(Object.values)].join("\n")}\n`;
}

/** A dense matrix whose labels are 1 + 2 c0 - 3 c1, plus noise of this width. */
export function matrix(rows, cols, noise = 1) {
  const random = uniform(7);
  const dense = new Float32Array(rows * cols).map(random);
  const label = (row) => 1 + 2 * dense[row * cols] - 3 * dense[row * cols + 1];
  const labels = new Float64Array(rows).map((_, row) => label(row) + noise * (random() - 0.5));
  return { dense, cols, labels };
}
