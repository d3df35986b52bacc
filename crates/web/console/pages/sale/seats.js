// How full a class is: leg by leg, and seat by seat.

import { get, path } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { fields, select } from '../../lib/form.js';
import { card, messageOf, toast } from '../../lib/ui.js';
import { count, hour, t } from '../../lib/words.js';
import { refill } from './fresh.js';
import { pager } from './list.js';
import { drawHall, drawLegs } from './picture.js';

/** @typedef {import('./types.js').Offer} Offer */
/** @typedef {import('./types.js').Seat} Seat */
/** @typedef {import('./types.js').Stop} Stop */

const PAGE = 2000;
const TAKEN = t('Sold or held', '已售或待支付');

/** @param {Seat} seat @param {Stop[]} stops */
function inWords({ label, taken }, stops) {
  const stretches = taken.map(([from, to]) => (stops.length ? `${stops[from]?.name} → ${stops[to]?.name}` : TAKEN));
  return `${label}: ${stretches.join('; ') || t('Free', '空闲')}`;
}

/** @param {import('./types.js').Class} seats @param {Stop[]} stops */
function loads({ size, counts }, stops) {
  const leg = (/** @type {number} */ load, /** @type {number} */ index) =>
    el('div', [
      el('dt', `${hour(stops[index].at)} ${stops[index].name} → ${stops[index + 1].name}`),
      el('dd', [size && el('meter', null, { value: load, max: size, 'aria-hidden': 'true' }), el('b', size ? `${count(load)} / ${count(size)}` : count(load))]),
    ]);
  return stops.length > 0 && [el('h3', t('Places taken on each leg', '各区间已占用')), el('dl.bars', counts?.loads.map(leg))];
}

/** Null for what has neither seats nor legs. @param {Offer} offer */
export function seatsCard(offer) {
  const classes = offer.classes.filter(({ numbered, counts }) => counts && (numbered || offer.stops.length));
  if (!classes.length) return null;
  const choice = { class: classes[0].id, skip: 0, section: '' };
  /** @type {Seat[]} */
  let seats = [];
  /** @type {import('./picture.js').Boxes} */
  let boxes = [];
  let [latest, drawn] = [0, ''];

  const hint = t('Point at a seat to see its number.', '指向座位可查看座位号。');
  const [pointed, sections, pages, legs, words] = [el('p.muted.pointed', hint), el('div'), el('div'), el('div'), el('ul.seat-list')];
  const point = (/** @type {PointerEvent} */ { offsetX, offsetY }) => {
    const box = boxes.find(({ x, y, width, height }) => x <= offsetX && offsetX < x + width && y <= offsetY && offsetY < y + height);
    fill(pointed, box ? inWords(box.seat, offer.stops) : hint);
  };
  const canvas = el('canvas', null, { role: 'img', pointermove: point, pointerdown: point });
  const asList = el('details', [el('summary', t('The taken seats, as a list', '以列表查看已占座位')), words], { toggle: draw });
  const key = el('dl.legend', [el('div.series-0', [el('dt', TAKEN), el('dd')]), el('div.free', [el('dt', t('Free', '空闲')), el('dd')])]);
  const picture = el('div', [canvas, key, pointed, pages, asList]);

  function draw() {
    const shown = seats.filter(({ section }) => !choice.section || choice.section === String(section));
    if (!shown.length || !canvas.clientWidth) return;
    const taken = shown.filter((seat) => seat.taken.length);
    boxes = offer.stops.length ? drawLegs(canvas, shown, offer.stops) : drawHall(canvas, shown);
    canvas.setAttribute('aria-label', t(`Seats: ${count(shown.length)}. With a ticket: ${count(taken.length)}.`, `共 ${count(shown.length)} 个座位，${count(taken.length)} 个已占用。`));
    key.querySelectorAll('dd').forEach((node, index) => fill(node, !offer.stops.length && count(index ? shown.length - taken.length : taken.length)));
    if (asList.open) refill(words, taken.length ? taken.map((seat) => el('li', inWords(seat, offer.stops))) : el('li', t('None', '无')));
  }

  function sectionChoice() {
    const firsts = seats.filter(({ section }, index) => section !== seats[index - 1]?.section);
    const range = (/** @type {Seat} */ { section, label }) => [String(section), `${label} – ${seats.filter((seat) => seat.section === section).at(-1)?.label}`];
    const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
      choice.section = target.value;
      draw();
    };
    return firsts.length > 1 && select('section', t('Seats', '座位范围'), [['', t('All', '全部')], ...firsts.map(range)], { value: choice.section, change });
  }

  /** @param {Offer} fresh */
  async function show(fresh) {
    offer = fresh;
    const [chosen, turn] = [offer.classes.find(({ id }) => id === choice.class), ++latest];
    refill(legs, chosen && loads(chosen, offer.stops));
    picture.hidden = !chosen?.numbered;
    const page = chosen?.numbered ? await get(path`/v1/live/offers/${offer.id}/seats`, { class: choice.class, skip: choice.skip }) : { seats: [], total: 0 };
    if (turn !== latest) return;
    seats = page.seats;
    refill(pages, pager(choice.skip, PAGE, page.total, (skip) => choose({ skip })));
    // An open menu would close if it were made again.
    if (drawn !== `${choice.class} ${choice.skip}`) fill(sections, sectionChoice());
    drawn = `${choice.class} ${choice.skip}`;
    draw();
  }

  /** @param {Partial<typeof choice>} changes */
  function choose(changes) {
    Object.assign(choice, { skip: 0, section: '' }, changes);
    return show(offer).catch((error) => toast(messageOf(error), 'bad'));
  }

  const names = classes.map(({ id, name }) => [id, name]);
  const classChoice = names.length > 1 && select('class', t('Class', '票档'), names, { change: ({ target }) => choose({ class: target.value }) });
  const node = card(offer.stops.length ? t('Seats, leg by leg', '座位区间图') : t('Seats', '座位图'), [fields([classChoice, sections]), picture, legs]);
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(pointed);
  return { node, show };
}
