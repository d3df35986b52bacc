// Lets the gate's page load without a connection. That page fills the cache; this only falls back on it.

const worker = /** @type {any} */ (self);
/** A network that is there but dead is worse than none. */
const PATIENCE_MS = 4000;

/** @param {Request} request */
async function freshOrKept(request) {
  const kept = await caches.match(request, { cacheName: 'gate', ignoreSearch: true });
  if (!kept) return fetch(request);
  const fresh = await fetch(request, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => undefined);
  return fresh && fresh.status < 429 ? fresh : kept;
}

worker.addEventListener('install', () => worker.skipWaiting());
worker.addEventListener('activate', (/** @type {any} */ event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener('fetch', (/** @type {{request: Request, respondWith: (answer: Promise<Response>) => void}} */ event) => {
  const { request } = event;
  if (request.url.startsWith(worker.registration.scope)) event.respondWith(freshOrKept(request));
  // The console goes on as the last member once this fails.
  else if (request.url.endsWith('/v1/staff/me')) event.respondWith(fetch(request, { signal: AbortSignal.timeout(PATIENCE_MS) }));
});
