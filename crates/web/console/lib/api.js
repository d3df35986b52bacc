// Calls to the server.

import { t } from './words.js';

/** A refusal. `status` is 0 if no answer came, so the call may or may not have been carried out. */
export class Problem extends Error {
  /** @param {number} status @param {Record<string, any>} body */
  constructor(status, body) {
    super(summary(status, body.code) ?? body.detail ?? t('The server could not do that.', '服务器未能完成该操作。'));
    this.status = status;
    this.body = body;
    /** @type {string | undefined} */
    this.code = body.code;
  }
}

/** @type {Record<string, string>} */
const wordings = {};

/** Words some of the server's problems, by their `code`. The rest show its English `detail`. @param {Record<string, string>} byCode */
export function explain(byCode) {
  Object.assign(wordings, byCode);
}

/** @param {number} status @param {string} code */
function summary(status, code) {
  if (wordings[code]) return wordings[code];
  if (status === 0) return t('No answer from the server. Check the connection.', '服务器没有响应，请检查网络。');
  if (code === 'overloaded') return t('The server is busy. Try again in a moment.', '服务器繁忙，请稍后重试。');
  if (code === 'rate_limited') return t('Too many tries. Wait a little.', '尝试次数过多，请稍候。');
  if (code === 'forbidden') return t('Your role does not allow this.', '您的角色无权执行此操作。');
  if (code === 'unknown_order') return t('There is no such order.', '找不到该订单。');
  return undefined;
}

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/** @param {string} path With its variable parts encoded. @param {Query} [query] Empty values are left out. */
export function url(path, query = {}) {
  const pairs = Object.entries(query).filter(([, value]) => value || value === 0);
  return pairs.length ? `${path}?${new URLSearchParams(pairs.map(([key, value]) => [key, String(value)]))}` : path;
}

/** Encodes the variable parts: path`/v1/orders/${id}`. @param {TemplateStringsArray} fixed @param {(string | number)[]} parts */
export const path = (fixed, ...parts) => String.raw(fixed, ...parts.map(encodeURIComponent));

/** Gives the response if it is a success, and throws a `Problem` if not. @param {string} address @param {RequestInit & {headers?: Record<string, string>}} [options] */
export async function send(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { ...options.headers, 'X-Console': '1' } }).catch(() => {
    throw new Problem(0, {});
  });
  if (response.ok) return response;
  const problem = new Problem(response.status, await response.json().catch(() => ({})));
  if (problem.code === 'unauthorized') dispatchEvent(new Event('signed-out'));
  throw problem;
}

/** @param {Response} response @returns {Promise<any>} */
async function read(response) {
  const text = await response.text().catch(() => {
    throw new Problem(0, {});
  });
  return text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : text;
}

/** @param {string} address @param {Query} [query] */
export const get = (address, query) => send(url(address, query), { cache: 'no-store' }).then(read);

/** @param {string} address @param {unknown} [body] @param {Query} [query] */
export const post = (address, body, query) =>
  send(url(address, query), { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }).then(read);

/** Sends a file as it is. @param {string} address @param {Blob} file @param {Query} [query] */
export const upload = (address, file, query) => send(url(address, query), { method: 'POST', body: file }).then(read);
