// Messages that belong to no one part of the page.

import { signal } from "@preact/signals";

export interface Notice {
  /** A newer notice on the same topic replaces the older. */
  topic: string;
  message: string;
  action?: { label: string; run: () => void };
}

export const notices = signal<Notice[]>([]);

export function notify(notice: Notice): void {
  dismiss(notice.topic);
  notices.value = [...notices.value, notice];
}

export function dismiss(topic: string): void {
  notices.value = notices.value.filter((notice) => notice.topic !== topic);
}

export function isShown(topic: string): boolean {
  return notices.value.some((notice) => notice.topic === topic);
}

export function notifyStorageFailure(consequence: string, error: unknown): void {
  const full = error instanceof DOMException && error.name === "QuotaExceededError";
  const cause = full ? "This browser's storage is full" : "This browser's storage cannot be used";
  notify({ topic: "storage", message: `${cause}, so ${consequence}` });
}
