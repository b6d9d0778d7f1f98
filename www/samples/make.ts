// The lines of the sample files. The synthetic ones are the same on every visit.

import { randomLcg, randomNormal } from "d3-random";
import penguinRows from "vega-datasets/data/penguins.json";

export const MAKERS = {
  "penguins.csv": penguins,
  "deliveries.csv": deliveries,
  "clicks.vw": clicks,
};

export type SampleName = keyof typeof MAKERS;

function penguins(): string[] {
  const measures = Object.keys(penguinRows[0] ?? {}).filter((name) => name !== "Species");
  const columns = [...measures, "Species"];
  return [columns.join(), ...penguinRows.map((row) => columns.map((name) => row[name]).join())];
}

function dice() {
  const uniform = randomLcg(1);
  return {
    uniform,
    normal: randomNormal.source(uniform)(),
    /** Earlier items are more common. */
    pick: <T>(items: readonly T[]) => items[Math.floor(uniform() ** 1.5 * items.length)] as T,
  };
}

function deliveries(): string[] {
  const { uniform, normal, pick } = dice();
  const minutesPerKm = Object.entries({ van: 2.2, scooter: 2.6, bicycle: 3.8 });
  const slowdowns = Object.entries({ dry: 1, rain: 1.15, fog: 1.25, snow: 1.7 });
  const queues = Object.entries({ North: 4, Harbour: 9, Centre: 6, Airport: 13, West: 3 });
  const lines = [
    "order_id,depot,vehicle,weather,hour,distance_km,stops,weight_kg,driver_years,minutes",
  ];
  for (let order = 1; order <= 200_000; order++) {
    const [depot, queue] = pick(queues);
    const [vehicle, pace] = pick(minutesPerKm);
    const [weather, slowdown] = pick(slowdowns);
    const hour = 6 + Math.floor(uniform() * 16);
    const distance = Math.exp(1.5 + 0.5 * normal());
    const stops = Math.floor(uniform() ** 2 * 8);
    const weight = Math.exp(0.8 + 0.7 * normal());
    const years = Math.floor(uniform() * 20);
    const jam = vehicle === "van" && [8, 9, 17, 18].includes(hour) ? 1.8 : 1;
    const usual = queue + distance * pace * slowdown * jam + stops * (2 + 4 / (1 + years));
    const minutes = (usual + 0.3 * weight) * Math.exp(0.08 * normal());
    const weighed = uniform() < 0.04 ? "" : weight.toFixed(1);
    const measures = [hour, distance.toFixed(2), stops, weighed, years, minutes.toFixed(1)];
    lines.push([order, depot, vehicle, weather, ...measures].join());
  }
  return lines;
}

function clicks(): string[] {
  const { uniform, normal, pick } = dice();
  const topics = ["sport", "politics", "science", "food", "travel", "music", "money", "film"];
  const devices = Object.entries({ phone: 0, laptop: 0.4, tablet: -0.3 });
  const authors = Array.from({ length: 200 }, (_, index) => [index, 0.7 * normal()] as const);
  return Array.from({ length: 30_000 }, () => {
    const [likes, topic] = [pick(topics), pick(topics)];
    const [device, habit] = pick(devices);
    const [author, appeal] = pick(authors);
    const length = uniform();
    const score = -1.2 + (likes === topic ? 2.8 : 0) + habit + appeal - length;
    const label = uniform() < 1 / (1 + Math.exp(-score)) ? 1 : -1;
    const article = `topic=${topic} author=${author} length:${length.toFixed(4)}`;
    return `${label} |reader likes=${likes} device=${device} |article ${article}`;
  });
}
