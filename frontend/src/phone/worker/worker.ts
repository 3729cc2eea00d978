// The service worker. It shows pushes and opens their cards. It holds no credential, and caches nothing.
import type { PushMessage } from "../../protocol.gen";

declare const self: ServiceWorkerGlobalScope;

const inbox = "#/inbox";

const unreachable = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Switchboard</title><body style="font: 16px/1.5 system-ui; max-width: 22em; margin: 35vh auto 0; padding: 0 1.5em">
<h1 style="font-size: 1.1em">Can’t reach the hub</h1>
<p>Check that this device is online, and that Tailscale is on if you use it. This page keeps trying.</p>
<script>navigator.serviceWorker.onmessage = ({ data }) => { location.hash = data.card };
setTimeout(() => location.reload(), 5000)</script>`;

/** A browser ends a subscription whose pushes show nothing, so one that cannot be read is shown too. */
function read(data: PushMessageData | null): PushMessage {
  const plain = { title: "Something waits for you", body: "", card: inbox };
  try {
    return { ...plain, ...data?.json() };
  } catch {
    return plain;
  }
}

async function open(card: unknown) {
  // Anything else could be another site, or an invite.
  const hash = typeof card === "string" && card.startsWith("#/") ? card : inbox;
  const [page] = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (!page) return self.clients.openWindow(`/${hash}`);
  page.postMessage({ card: hash });
  return page.focus();
}

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  const { title, body, card } = read(event.data);
  event.waitUntil(self.registration.showNotification(title, { body, icon: "/icon-192.png", data: card }));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});

// An installed app has no address bar to try again from.
self.addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate") return;
  const headers = { "Content-Type": "text/html; charset=utf-8" };
  event.respondWith(fetch(event.request).catch(() => new Response(unreachable, { status: 503, headers })));
});
