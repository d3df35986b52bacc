// Decides without the server, from its last list. docs/gate.md has the layout of a code.

import { learnt } from './device.js';

/** @typedef {{ticket: string, issue: number, refusal?: string, documents: string[]}} Row */
/** @typedef {{id: string, now: string, fetchedAt: number, keys: Record<string, string>, seller_number: number, place: string, shut: string | null, closes: string, has_documents: boolean, rows: Map<string, Row>}} List */
/** @typedef {{code: string} | {document: {number: string}}} Shown */
/** `key` is the ticket's among what is learnt. @typedef {{result: string, ticket?: any, key?: string, isOffline?: boolean}} Answer */

const TEST = 0x80;

/** A ticket's name without its seller's letters, which a code does not have. @param {string} name */
export const numberOf = (name) => name.slice(3);

/** @param {string} offer @param {string} number */
export const keyOf = (offer, number) => `${offer} ${number}`;

/** @param {Uint8Array} bytes */
export const toHex = (bytes) => [...bytes].map((byte) => byte.toString(16).padStart(2, '0')).join('');

/** @param {string} hex */
const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** The server's time, whatever this device's clock says, in the zone of the list. @param {List} list */
export function timeBy({ now, fetchedAt }) {
  const wallClock = new Date(Date.parse(`${now.slice(0, 19)}Z`) + Date.now() - fetchedAt);
  return wallClock.toISOString().slice(0, 19) + now.slice(19);
}

/** @param {List} list @param {string} number @param {number} [issue] Of the code, if one was shown. @returns {Promise<Answer>} */
async function judge(list, number, issue) {
  const [row, key] = [list.rows.get(number), keyOf(list.id, number)];
  const ticket = { ...row, ...(!row?.refusal && (await learnt.get(key))) };
  const isOld = issue !== undefined && issue < (ticket.issue ?? 0);
  const isOver = Date.parse(timeBy(list)) >= Date.parse(list.closes);
  return { result: ticket.refusal ?? (isOld ? 'old_code' : (list.shut ?? (isOver ? 'over' : 'admitted'))), ticket, key };
}

/** @param {any} nacl @param {List[]} lists @param {string} digits */
function judgeCode(nacl, lists, digits) {
  if (!/^\d{200}$/.test(digits)) return { result: 'bad_code' };
  const hex = (digits.match(/.{20}/g) ?? []).map((word) => BigInt(word).toString(16).padStart(16, '0')).join('');
  const part = (/** @type {number} */ from, /** @type {number} */ to) => parseInt(hex.slice(2 * from, 2 * to), 16);
  const [{ keys, seller_number }] = lists;
  const [bytes, id] = [fromHex(hex), part(0, 1)];
  if (!keys[id]) return { result: keys[id - TEST] ? 'test_code' : 'bad_code' };
  if (hex.length !== 160 || !nacl.sign.detached.verify(bytes.slice(0, 16), bytes.slice(16), fromHex(keys[id]))) return { result: 'bad_code' };
  if (part(1, 3) !== seller_number) return { result: 'other_seller' };
  const list = lists.find(({ place }) => place === hex.slice(26, 32));
  return list ? judge(list, `${String(part(3, 8)).padStart(9, '0')}-${part(8, 9) + 1}`, part(9, 11)) : { result: 'wrong_gate' };
}

/** @param {any} nacl @param {List[]} lists @param {string} typed */
async function judgeDocument(nacl, lists, typed) {
  if (!lists[0].has_documents) return { result: 'needs_code' };
  const plain = typed.normalize('NFKC').toLowerCase().replace(/[×*]$/, 'x').replace(/[^\p{L}\p{N}]/gu, '');
  const answers = [];
  for (const list of lists) {
    const mark = toHex(nacl.hash(new TextEncoder().encode(`${list.id}\n${plain}`)).slice(0, 5));
    for (const [number, { documents }] of list.rows) if (documents.includes(mark)) answers.push(await judge(list, number));
  }
  return answers.find(({ result }) => result === 'admitted') ?? answers[0] ?? { result: 'not_listed' };
}

/** @param {any} nacl @param {List[]} lists Not empty. @param {Shown} shown @returns {Promise<Answer>} */
export const decide = async (nacl, lists, shown) =>
  'code' in shown ? judgeCode(nacl, lists, shown.code) : judgeDocument(nacl, lists, shown.document.number);
