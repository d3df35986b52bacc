// Says what this gate admits for.

import { get } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { FieldError, checkbox, field, form, select } from '../../lib/form.js';
import { go, link, seller } from '../../lib/session.js';
import { card, empty, heading, linkButton, messageOf, notice } from '../../lib/ui.js';
import { dateTime, hour, locale, t } from '../../lib/words.js';
import { saveSetup } from './device.js';

const MOST_OFFERS = 20;

/** @typedef {{offer: string, name: string, starts: string, group: string, hint: string}} Choice */

const [TODAY, LATER, LEFT] = [t('Today', '今天'), t('Later', '之后'), t('Has left', '已发车')];

/** @param {any} event @returns {Choice} */
const ofEvent = ({ offer, name, starts, is_today }) => ({ offer, name, starts, group: is_today ? TODAY : LATER, hint: dateTime(starts) });

/** @param {any} departure @returns {Choice} */
const ofDeparture = ({ offer, train, to_name, departs, is_today, has_left }) => ({
  offer,
  name: t(`${train} to ${to_name}`, `${train} 开往${to_name}`),
  starts: departs,
  group: has_left ? LEFT : is_today ? TODAY : LATER,
  hint: is_today ? hour(departs) : dateTime(departs),
});

/** @param {Choice[]} choices @param {string[]} ticked */
function boxes(choices, ticked) {
  return [TODAY, LATER, LEFT].map((group) => {
    const own = choices.filter((choice) => choice.group === group);
    const box = (/** @type {Choice} */ choice) => checkbox(`choice-${choices.indexOf(choice)}`, choice.name, { hint: choice.hint, checked: ticked.includes(choice.offer) });
    return own.length > 0 && el('fieldset', [el('legend', group), el('div.fields', own.map(box))]);
  });
}

/** @param {HTMLElement} view @param {import('./device.js').Setup | null} earlier */
export async function chooseView(view, earlier) {
  const title = heading(t('Set up this gate', '设置检票口'), earlier && linkButton(t('Back', '返回'), link('gate'), 'small'));
  /** @type {{events: any[], stations: {station: string, name: string}[]}} */
  const { events, stations } = seller() ? await get('/v1/gate/offers', { seller: seller() }) : { events: [], stations: [] };
  if (!events.length && !stations.length) return void fill(view, [title, card(null, empty(t('There is nothing to check people in for.', '暂无可检票的场次或车次。')))]);

  stations.sort((a, b) => a.name.localeCompare(b.name, locale));
  const places = [...(events.length ? [['', t('An event', '活动现场')]] : []), ...stations.map(({ station, name }) => [station, name])];
  const where = select('station', t('Where', '地点'), places, { value: earlier?.place.station, change: showChoices });
  const menu = /** @type {HTMLSelectElement} */ (where.querySelector('select'));
  where.hidden = !stations.length;
  const list = el('div');
  /** @type {Choice[]} */
  let choices = [];

  async function showChoices() {
    const station = menu.value;
    fill(list, null);
    try {
      const found = station ? (await get('/v1/gate/offers', { seller: seller(), station })).departures.map(ofDeparture) : events.map(ofEvent);
      if (station !== menu.value) return;
      choices = found;
      fill(list, found.length ? boxes(found, earlier?.place.offers ?? []) : empty(t('No train leaves here in the next 24 hours.', '未来 24 小时内本站没有发车。')));
    } catch (error) {
      fill(list, notice(messageOf(error), 'bad'));
    }
  }

  /** @param {Record<string, any>} values */
  async function start(values) {
    const chosen = choices.filter((_, index) => values[`choice-${index}`]);
    const gate = values.gate.trim();
    if (!gate) throw new FieldError('gate', t('Give this gate a name.', '请填写检票口名称。'));
    if (!chosen.length || chosen.length > MOST_OFFERS) throw new Error(t(`Tick what this gate admits for: 1 to ${MOST_OFFERS}.`, `请勾选本检票口放行的场次或车次（1 至 ${MOST_OFFERS} 个）。`));
    const what = chosen.length > 2 ? t(`${chosen[0].name} and ${chosen.length - 1} more`, `${chosen[0].name} 等 ${chosen.length} 个`) : chosen.map(({ name }) => name).join(t(', ', '、'));
    await saveSetup({
      place: { gate, offers: [...new Set(chosen.map(({ offer }) => offer))], station: menu.value || undefined },
      title: menu.value ? `${menu.selectedOptions[0].text} · ${what}` : what,
      starts: chosen.map(({ starts }) => starts),
    });
    go('gate');
  }

  const name = field('gate', t('Name of this gate', '检票口名称'), {
    value: earlier?.place.gate ?? t('Main gate', '1 号检票口'),
    maxlength: 40,
    hint: t('Other gates see it if a ticket is shown twice.', '重复检票时，其他检票口会看到这个名称。'),
  });
  await showChoices();
  fill(view, [title, card(null, form([el('div.fields', [name, where]), list], t('Start checking', '开始检票'), start))]);
}
