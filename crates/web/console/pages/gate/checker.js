// Asks the server while it answers, decides alone while it does not, and catches up in between.

import { Problem, send, url } from '../../lib/api.js';
import { messageOf } from '../../lib/ui.js';
import { conflicts, learnt, library, lists, unsent } from './device.js';
import { decide, keyOf, numberOf, timeBy, toHex } from './offline.js';

/** @typedef {import('./offline.js').List} List */
/** @typedef {import('./offline.js').Answer} Answer */

/** People are waiting, so a gate that has a list gives up on the server soon. */
const SCAN_MS = 3000;
const SYNC_MS = 30_000;
/** A long list is fetched less often. */
const LIST_AGE_MS = 60_000;
const LIST_AGE_MS_PER_TICKET = 5;
const LEARNT_MS = 3 * 86_400_000;
const UPLOADED_AT_ONCE = 200;
/** The refusals that are for good. */
const FINAL = ['used', 'refunded', 'changed', 'called_off'];

/** @param {string} address @param {number} patienceMs @param {object} [body] */
async function call(address, patienceMs, body) {
  const sent = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await send(address, { ...sent, cache: 'no-store', signal: AbortSignal.timeout(patienceMs) });
  return response.json().catch(() => Promise.reject(new Problem(0, {})));
}

/** @param {unknown} error */
const isOutage = (error) => error instanceof Problem && (error.status === 0 || error.status === 408 || error.status >= 429);

export class Checker {
  isOnline = true;
  /** Why the last sync failed, if the network is not to blame. */
  trouble = '';
  /** @type {List[]} */
  lists = [];
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #listedAt = 0;

  /** @param {import('./device.js').Place} place @param {any} nacl */
  constructor(place, nacl) {
    this.place = place;
    this.nacl = nacl;
  }

  /** @param {import('./device.js').Place} place */
  static async open(place) {
    const checker = new Checker(place, await library('nacl'));
    checker.lists = (await Promise.all(place.offers.map(lists.get))).filter(Boolean);
    checker.isOnline = !(await unsent.count());
    return checker;
  }

  get hasLists() {
    return this.lists.length === this.place.offers.length;
  }

  /** One at a time, so that a code that is scanned twice in a row meets its own first scan. @template T @param {() => Promise<T>} work */
  #inTurn(work) {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  /** @param {import('./offline.js').Shown} shown @returns {Promise<Answer>} */
  check(shown) {
    // Offline it keeps this id, since the server may have had it and only the answer was lost.
    const scan = toHex(crypto.getRandomValues(new Uint8Array(16)));
    return this.#inTurn(async () => {
      if (this.isOnline || !this.hasLists) {
        try {
          return await this.#ask(scan, shown);
        } catch (error) {
          if (!isOutage(error)) throw error;
          this.isOnline = false;
        }
      }
      return this.hasLists ? this.#decide(scan, shown) : { result: 'no_list' };
    });
  }

  /** @param {string} scan @param {import('./offline.js').Shown} shown */
  async #ask(scan, shown) {
    const answer = await call('/v1/gate/scans', this.hasLists ? SCAN_MS : SYNC_MS, { scan, ...this.place, ...shown });
    const refusal = answer.result === 'admitted' ? 'used' : answer.result;
    if (answer.ticket && FINAL.includes(refusal)) {
      const { offer, ticket, used_at, used_gate } = answer.ticket;
      // The server's answer stands even if this device is full.
      await learnt.put([{ id: keyOf(offer, numberOf(ticket)), refusal, used_at, used_gate, since: Date.now() }]).catch(() => {});
    }
    return answer;
  }

  /** Nobody is let in before their scan is stored. @param {string} scan @param {import('./offline.js').Shown} shown */
  async #decide(scan, shown) {
    const answer = await decide(this.nacl, this.lists, shown);
    if (answer.result === 'admitted') {
      const at = timeBy(this.lists[0]);
      const named = 'code' in shown ? shown : { ticket: answer.ticket.ticket };
      await unsent.put([{ id: `${at} ${scan}`, place: this.place, scan: { scan, at, ...named } }]);
      await learnt.put([{ id: answer.key, refusal: 'used', used_at: at, used_gate: this.place.gate, since: Date.now() }]);
    }
    return { ...answer, isOffline: true };
  }

  /** Does whatever is due. */
  async sync() {
    try {
      if (!this.isOnline) {
        await call('/v1/time', SCAN_MS);
        await this.#upload();
        // The server must know whom this gate has let in before it judges again.
        await this.#inTurn(async () => {
          await this.#upload();
          [this.isOnline, this.#listedAt] = [true, 0];
        });
      }
      const tickets = this.lists.reduce((sum, { rows }) => sum + rows.size, 0);
      if (Date.now() - this.#listedAt > LIST_AGE_MS + tickets * LIST_AGE_MS_PER_TICKET) {
        [this.trouble, this.#listedAt] = ['', Date.now()];
        await this.#upload();
        await this.#fetchLists();
      }
    } catch (error) {
      if (!isOutage(error)) this.trouble = messageOf(error);
      // A server that is too busy for a list may well take scans.
      else if (error instanceof Problem && error.status === 0) this.isOnline = false;
      if (isOutage(error) && !this.hasLists) this.#listedAt = 0;
    }
  }

  async #upload() {
    let waiting = await unsent.all();
    while (waiting.length) {
      const { place } = waiting[0];
      const batch = new Set(waiting.filter((one) => JSON.stringify(one.place) === JSON.stringify(place)).slice(0, UPLOADED_AT_ONCE));
      waiting = waiting.filter((one) => !batch.has(one));
      try {
        const scans = [...batch].map(({ scan }) => scan);
        const reply = await call('/v1/gate/offline-scans', SYNC_MS, { ...place, scans });
        const timeOf = (/** @type {string} */ id) => scans.find(({ scan }) => scan === id).at;
        await conflicts.put([
          ...reply.conflicts.map((/** @type {any} */ one) => ({ ...one, id: one.conflict })),
          ...reply.unknown.map((/** @type {any} */ one) => ({ ...one, id: one.scan, at: timeOf(one.scan) })),
        ]);
        await unsent.remove([...batch]);
      } catch (error) {
        if (isOutage(error)) throw error;
        // They stay for a member who may send them, and hold up no others.
        this.trouble = messageOf(error);
      }
    }
  }

  async #fetchLists() {
    const fresh = [];
    for (const offer of this.place.offers) {
      const rows = new Map();
      let page;
      do {
        page = await call(url('/v1/gate/list', { offer, station: this.place.station, after: page?.next }), SYNC_MS);
        for (const row of page.tickets) rows.set(numberOf(row.ticket), row);
      } while (page.next);
      fresh.push({ ...page, tickets: undefined, id: offer, rows, fetchedAt: Date.now() });
    }
    this.lists = fresh;
    await lists.put(fresh);
    await learnt.remove((await learnt.all()).filter(({ since }) => Date.now() - since > LEARNT_MS));
  }
}
