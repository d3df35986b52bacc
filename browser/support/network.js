// What a busy server or a poor network does to a page.

import { setTimeout as sleep } from 'node:timers/promises';

export function refuse(status, seconds, problem) {
  return (route) => route.fulfill({ status, headers: { 'retry-after': String(seconds) }, json: problem });
}

export const refuseAsBusy = (seconds) => refuse(503, seconds, { code: 'overloaded' });

/** Refuses what an overloaded server refuses first: every read but the calls on an order. */
export const shedReads = (page) => page.route(/\/v1\/(listings|offers|journeys|stops|draws)/, refuseAsBusy(5));

export const blockSockets = (page) => page.routeWebSocket(/watch/, (socket) => socket.close());

/** Pushes come late, and the answer to a look at the order later still. */
export async function delayNews(page) {
  await page.routeWebSocket(/watch/, (socket) => {
    socket.connectToServer().onMessage((message) => setTimeout(() => socket.send(message), 300));
  });
  await page.route(/\/v1\/orders\/[\w-]+$/, async (route) => {
    await sleep(900);
    await route.continue();
  });
}

/** The list grows by the method and address of each request and socket. */
export function recordRequests(page) {
  const requests = [];
  page.on('request', (request) => requests.push(`${request.method()} ${request.url()}`));
  page.on('websocket', (socket) => requests.push(`SOCKET ${socket.url()}`));
  return requests;
}
