// The page's side of the service worker: working offline, isolation and updates.

import { signal } from "@preact/signals";

/** How long the page waits for a service worker before it starts as it is. */
const LONGEST_WAIT_MS = 6000;

/** Whether every file of the page is in the cache. */
export const offlineReady = signal(false);

/** A newer version that has been downloaded and waits to start. */
export const update = signal<ServiceWorker | undefined>(undefined);

/**
 * Installs the service worker. Before the user can have begun anything, the page may reload: into a
 * version that was waiting, or through the service worker on a host without the isolation headers.
 */
export async function goOffline(): Promise<void> {
  // A browser may lack or forbid service workers. The page then works online, and claims no more.
  const reloading = prepare().catch(() => false);
  if (await reloading) await new Promise(() => {});
}

/** True if the page is about to reload. */
async function prepare(): Promise<boolean> {
  const { serviceWorker } = navigator;
  const isFirstVisit = !serviceWorker.controller;
  const late = new Promise<false>((resolve) => setTimeout(resolve, LONGEST_WAIT_MS, false));
  const waiting = !isFirstVisit && (await serviceWorker.getRegistration())?.waiting;
  if (waiting && (await Promise.race([startUpdate(waiting), late]))) return true;
  const installed = install().catch(() => false);
  if (crossOriginIsolated || !isFirstVisit || wasReloaded()) return false;
  const inTime = await Promise.race([installed, late]);
  if (inTime) location.reload();
  return inTime;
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
