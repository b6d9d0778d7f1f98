// Made-up files whose rules are known.

import { randomLcg } from "d3-random";

const lines = (count, seed, line) => {
  const random = randomLcg(seed);
  return Array.from({ length: count }, (_, row) => `${line(random, row)}\n`).join("");
};

/** Customers leave after more than five calls, except that one in ten does the opposite. */
export function customers(count, seed = 1) {
  const rows = lines(count, seed, (random, row) => {
    const calls = Math.floor(random() * 10);
    const plan = ["basic", "plus", "max"][Math.floor(random() * 3)];
    const age = row % 4 === 3 ? "" : 18 + Math.floor(random() * 60);
    const left = calls > 5 !== random() < 0.1;
    return [1000 + row, plan, age, calls, left ? "left" : "stayed"].join();
  });
  return `customer_id,plan,age,calls,outcome\n${rows}`;
}

/** The price is 3 for each unit of area, plus 20 for each room, plus noise within 1. */
export function flats(count, seed = 1) {
  const rows = lines(count, seed, (random) => {
    const [area, rooms] = [30 + Math.floor(random() * 900) / 10, 1 + Math.floor(random() * 5)];
    return [area, rooms, (3 * area + 20 * rooms + 2 * random() - 1).toFixed(2)].join();
  });
  return `area,rooms,price\n${rows}`;
}

/** Reviews with "great" are liked and those with "awful" are not, but for one in ten. */
export function reviews(count, seed = 1) {
  return lines(count, seed, (random) => {
    const great = random() < 0.5;
    const filler = [0, 1, 2].map(() => `word${Math.floor(random() * 30)}`).join(" ");
    return `${great !== random() < 0.1 ? 1 : -1} |text ${great ? "great" : "awful"} ${filler}`;
  });
}
