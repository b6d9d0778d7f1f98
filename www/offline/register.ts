// The page's side of the service worker: working offline, isolation and updates.

import { signal } from "@preact/signals";

/** How long a first visit waits for the service worker before it starts on one thread. */
const ISOLATION_WAIT_MS = 4000;

/** Whether every file of the page is in the cache. */
export const offlineReady = signal(false);

/** A newer version that has been downloaded and waits to start. */
export const update = signal<ServiceWorker | undefined>(undefined);

/**
 * Installs the service worker. On a host without the isolation headers, the first visit is then
 * reloaded through it, before the user can have begun anything.
 */
export async function goOffline(): Promise<void> {
  if (!("serviceWorker" in navigator)) return;
  const mayReload = !crossOriginIsolated && !navigator.serviceWorker.controller && !wasReloaded();
  // A browser may forbid service workers. The page then works online, and does not claim more.
  const installed = install().catch(() => false);
  if (!mayReload) return;
  const late = new Promise<false>((resolve) => setTimeout(resolve, ISOLATION_WAIT_MS, false));
  if (await Promise.race([installed, late])) {
    location.reload();
    await new Promise(() => {});
  }
}

function wasReloaded(): boolean {
  const [entry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return entry?.type === "reload";
}

async function install(): Promise<boolean> {
  const registration = await navigator.serviceWorker.register("service-worker.js");
  const noteUpdate = () => {
    update.value = (registration.active && registration.waiting) || undefined;
  };
  const watch = () => registration.installing?.addEventListener("statechange", noteUpdate);
  registration.addEventListener("updatefound", watch);
  watch();
  noteUpdate();
  await navigator.serviceWorker.ready;
  offlineReady.value = true;
  return true;
}

/** Reloads into the waiting version. False if another tab still uses this one. */
export async function startUpdate(worker: ServiceWorker): Promise<boolean> {
  const reload = () => location.reload();
  navigator.serviceWorker.addEventListener("controllerchange", reload);
  const { port1, port2 } = new MessageChannel();
  const started = await new Promise<boolean>((resolve) => {
    port1.onmessage = (event) => resolve(event.data);
    worker.postMessage("start", [port2]);
  });
  if (!started) navigator.serviceWorker.removeEventListener("controllerchange", reload);
  return started;
}
