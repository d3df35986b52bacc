// Tickets on 80 mm paper.

import { post } from '../../lib/api.js';
import { el } from '../../lib/dom.js';
import { dateTime, money, t } from '../../lib/words.js';
import { tripName } from '../orders/words.js';

/** @param {any} ticket @param {{currency: string, test: boolean}} printout @param {number} count */
const slip = (ticket, { currency, test }, count) =>
  el('article', [
    test && el('p', t('TEST TICKET, NOT VALID', '测试票，不可使用')),
    el('h2', tripName(ticket)),
    el('p', el('b', dateTime(ticket.departs ?? ticket.starts))),
    el('p', [ticket.class_name, ' ', el('b', !ticket.seats && ticket.seat)]),
    ticket.seats?.map((/** @type {any} */ { seat, from_name }) => el('p', [el('b', seat), t(` from ${from_name}`, ` 自${from_name}起`)])),
    el('p', `${ticket.name} · ${money(ticket.price, currency)}`),
    el('img', null, { src: ticket.qr, alt: t('The ticket’s code', '票码') }),
    el('p', ticket.ticket),
    count > 1 && el('p', el('b', t(`Reprint ${count - 1}`, `第 ${count - 1} 次补打`))),
  ]);

/** @param {string} order The order's address. @param {string[]} documents */
export async function printTickets(order, documents) {
  const printout = await post(`${order}/print`, { documents });
  if (!printout.tickets.length) return;
  const paper = el('div.counter-paper', printout.tickets.map((/** @type {any} */ ticket, /** @type {number} */ at) => slip(ticket, printout, printout.prints[at])));
  document.querySelector('.counter-paper')?.remove();
  document.body.append(paper);
  addEventListener('afterprint', () => paper.remove(), { once: true });
  await Promise.all([...paper.querySelectorAll('img')].map((image) => image.decode()));
  print();
}
