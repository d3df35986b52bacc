// The form of one sale. It holds the places; the cash is taken once the sum is known.

import { Problem, explain, get, path, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, fields, form, select } from '../../lib/form.js';
import { redraw } from '../../lib/session.js';
import { button, card } from '../../lib/ui.js';
import { dateTime, documentTypes, money, t } from '../../lib/words.js';
import { orderCard } from './order.js';

explain({
  seat_taken: t('Somebody has that seat.', '该座位已有人。'),
  sold_out: t('Too few places are left.', '余票不足。'),
  not_on_sale: t('This is not on sale now.', '当前不在售。'),
  person_limit: t('One of them has as many tickets as a person may.', '有人已达到购票上限。'),
  trip_conflict: t('One of them is on another train at that time.', '有乘客的行程冲突。'),
});

/** @type {Record<string, string>} */
const FARES = { adult: t('Adult', '成人'), child: t('Child', '儿童'), infant: t('Infant, no seat', '免票儿童'), student: t('Student', '学生'), disability: t('Disability', '残疾人'), senior: t('Senior', '老人') };

/** @param {any} offer @param {number} index */
function attendeeFields(offer, index) {
  const [at, fares] = [`attendees[${index}]`, Object.keys(offer.fares)];
  const fareChoices = [['', t('Adult, or by age', '成人或按年龄')], ...fares.map((fare) => [fare, FARES[fare]])];
  return el('fieldset', [
    el('legend', t(`Person ${index + 1}`, `第 ${index + 1} 人`)),
    fields([
      field(`${at}.name`, t('Name', '姓名'), { required: true }),
      select(`${at}.document.type`, t('Document', '证件类型'), documentTypes()),
      field(`${at}.document.number`, t('Document number', '证件号码'), { required: !offer.identify_by.includes('phone') }),
      fares.length > 0 && select(`${at}.fare`, t('Fare', '票种'), fareChoices),
      offer.asks_age && field(`${at}.born`, t('Birth date of a child', '儿童出生日期'), { type: 'date' }),
      fares.some((fare) => offer.fares[fare].card) && field(`${at}.card`, t('Student or other card', '优惠证件号')),
      offer.seat_choice && offer.classes.some((/** @type {any} */ kind) => kind.numbered) && field(`${at}.seat`, t('Seat, if they choose', '指定座位（可选）'), { list: 'free-seats' }),
    ]),
  ]);
}

/** @param {Record<string, string>} values @param {number} index */
function attendee(values, index) {
  const given = (/** @type {string} */ name) => values[`attendees[${index}].${name}`]?.trim() || undefined;
  const document = given('document.number') && { type: given('document.type'), number: given('document.number') };
  return { name: given('name'), document, fare: given('fare'), born: given('born'), card: given('card'), seat: given('seat') };
}

const randomId = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, '0')).join('');

/** @param {HTMLElement} body Where the order goes. @param {any} offer @param {any} [journey] @param {string} [chosen] A class. */
export function saleCard(body, offer, journey, chosen) {
  const people = el('div', attendeeFields(offer, 0));
  // One id for all tries: after a lost answer, the same form finds its order.
  const form_id = randomId();
  const add = () => people.children.length < offer.max_attendees && people.appendChild(attendeeFields(offer, people.children.length)).querySelector('input')?.focus();
  const classes = offer.classes.map((/** @type {any} */ kind) => [kind.id, `${kind.name} · ${money(kind.price, offer.currency)}`]);
  const freeSeats = el('datalist', null, { id: 'free-seats' });
  /** @param {string} kind */
  async function suggestSeats(kind) {
    const query = { class: kind, from: journey?.from, to: journey?.to };
    const { seats } = await get(path`/v1/offers/${offer.offer}/seats`, query).catch(() => ({ seats: [] }));
    fill(freeSeats, seats.filter((/** @type {any} */ seat) => seat.free).map((/** @type {any} */ { label }) => el('option', null, { value: label })));
  }
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => offer.seat_choice && suggestSeats(target.value);
  if (offer.seat_choice) suggestSeats(chosen ?? offer.classes[0].id);
  const content = [
    freeSeats,
    people,
    el('div.actions', [offer.max_attendees > 1 && button(t('Add a person', '加一人'), add, 'small'), offer.max_attendees > 1 && button(t('Remove the last', '减一人'), () => people.children.length > 1 && people.lastElementChild?.remove(), 'small')]),
    el('h3', t('Order', '订单')),
    fields([
      select('class', t('Class', '席别'), classes, { value: chosen, change }),
      field('contact.phone', t('Phone, for news of changes', '手机号（用于变动通知）'), { type: 'tel' }),
      offer.delivery && field('address', t('Delivery address', '收货地址'), { required: true }),
    ]),
  ];

  async function place(/** @type {Record<string, string>} */ values) {
    const attendees = [...people.children].map((_, index) => attendee(values, index));
    for (const one of attendees) one.seat = [...freeSeats.options].find(({ value }) => value.toLowerCase() === one.seat?.toLowerCase())?.value ?? one.seat;
    const contact = { name: attendees[0].name, phone: values['contact.phone'].trim() || undefined };
    const trip = journey && { from: journey.from, to: journey.to, train: journey.train };
    const sent = { form_id, contact, attendees, offer: offer.offer, class: values.class, address: values.address, ...trip };
    const order = await post('/v1/orders', sent).catch((error) => {
      if (!(error instanceof Problem && error.code === 'form_reused')) throw error;
      throw new Error(t('The earlier try went through. Find it under “Pay or collect”.', '上一次提交已成功，请在“付款与取票”中查找。'));
    });
    fill(body, orderCard(order, attendees.map(({ document }) => (document && document.number) || contact.phone || '')));
  }

  const title = journey ? `${journey.train} ${journey.from_name} → ${journey.to_name} · ${dateTime(journey.departs)}` : `${offer.name} · ${dateTime(offer.starts)}`;
  return card(title, form(content, t('Hold the places', '占座'), place, { more: button(t('Back', '返回'), redraw) }));
}
