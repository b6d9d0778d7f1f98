// Serves the page from the cache, with the headers that threads need.
//
// A new version waits until no tab uses the old one, so a tab never sees files of two versions.

import { addPlugins, precacheAndRoute } from "workbox-precaching";

declare const self: ServiceWorkerGlobalScope;

function isolated(response: Response): Response {
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, headers });
}

addPlugins([{ handlerWillRespond: async ({ response }) => isolated(response) }]);
precacheAndRoute(self.__WB_MANIFEST, { ignoreURLParametersMatching: [/./] });

// Taking over the first visit lets it load the rest of the page after the network has gone.
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

// A tab asks for this version to start now. It may, unless another tab uses the old one.
self.addEventListener("message", (event) => event.waitUntil(startIfAlone(event.ports[0])));

async function startIfAlone(reply: MessagePort | undefined): Promise<void> {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const alone = tabs.filter((tab) => tab.url.startsWith(self.registration.scope)).length <= 1;
  reply?.postMessage(alone);
  if (alone) await self.skipWaiting();
}
