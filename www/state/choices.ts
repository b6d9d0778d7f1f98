// The user's choices for the open data, as one value, and how much of it the next data takes.

import { signal } from "@preact/signals";
import type { ReadSettings, TrainSettings } from "tabfit";
import type { Choices } from "../storage/shapes";

export const NO_CHOICES: Choices = {
  read: {},
  ticks: new Map(),
  directions: new Map(),
  // A fixed seed gives every run the same held-out rows, so that their scores compare.
  settings: { seed: 1 },
};

/** Its `read` is always how the open data was read: only data.ts changes that, with the data. */
export const choices = signal(NO_CHOICES);

export function choose(changes: Partial<Omit<Choices, "read">>): void {
  choices.value = { ...choices.value, ...changes };
}

/** A change to undefined takes the option out. */
export function withChanges<T extends object>(options: T, changes: T): T {
  const entries = Object.entries({ ...options, ...changes });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as T;
}

export function isEqual(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** What is left for other data: only the settings that say nothing of any data. */
export function forOtherData({ settings: { seed, timeLimit } }: Choices): Choices {
  return { ...NO_CHOICES, settings: withChanges<TrainSettings>({}, { seed, timeLimit }) };
}

/** Whether there is anything that other data would not take. */
export function hasAnyChoice(made: Choices): boolean {
  const { read, target, ticks, directions, settings } = made;
  const sizes = [Object.keys(read).length, ticks.size, directions.size];
  const general = Object.keys(forOtherData(made).settings).length;
  return target !== undefined || sizes.some(Boolean) || Object.keys(settings).length > general;
}

/**
 * The ways in which a newer export may take these corrections, likeliest first. Any bytes can be
 * read as windows-1252, so an encoding is tried only where UTF-8 has failed. The last way suits the
 * same table in another layout or format.
 */
export function carriedReadings(read: ReadSettings): ReadSettings[] {
  const { types, missing, dateOrder, encoding } = read;
  const ofCells = withChanges<ReadSettings>({}, { types, missing, dateOrder });
  const ways = [read, ofCells].flatMap((way) => [
    withChanges(way, { encoding: undefined }),
    withChanges(way, { encoding }),
  ]);
  return ways.filter((way, at) => !ways.slice(0, at).some((earlier) => isEqual(earlier, way)));
}
