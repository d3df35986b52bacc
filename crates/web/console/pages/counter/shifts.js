// Opening a shift, cashing it up, and everyone's shifts.

import { explain, get, path, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, form } from '../../lib/form.js';
import { go, redraw, seller } from '../../lib/session.js';
import { badge, button, card, confirm, dialog, facts, messageOf, table, toast } from '../../lib/ui.js';
import { dateTime, money, t } from '../../lib/words.js';

explain({
  shift_is_open: t('You have a shift already. Reload the page.', '您已有未结账的班次，请刷新页面。'),
  shift_is_over: t('This shift has been cashed up.', '该班次已结账。'),
});

const sumField = (/** @type {string} */ name, /** @type {string} */ label, value = '') => field(name, label, { inputmode: 'decimal', required: true, value });

export const openingCard = () =>
  card(
    t('Open a shift', '开班'),
    form(sumField('float', t('Cash in the drawer', '备用金'), '0'), t('Open', '开班'), async ({ float }) => {
      await post('/v1/shifts', { float: float.trim() }, { seller: seller() });
      go('counter', 'sell');
    }),
  );

/** @param {any} shift */
function result({ closed_at, difference, currency }) {
  if (!closed_at) return badge(t('Open', '未结账'), 'info');
  if (!Number(difference)) return badge(t('Exact', '账实相符'), 'good');
  const sum = money(difference.replace('-', ''), currency);
  return Number(difference) < 0 ? badge(t(`${sum} short`, `短款 ${sum}`), 'bad') : badge(t(`${sum} over`, `长款 ${sum}`), 'warn');
}

/** @param {any} shift */
const cashUpForm = (shift) =>
  form(sumField('counted', t('Cash counted, with the float', '实点现金（含备用金）')), t('Cash up', '结账'), async ({ counted }) => {
    const question = t(`You counted ${counted}. It cannot be corrected afterwards.`, `实点 ${counted}，结账后不能更改。`);
    if (!(await confirm(t('End the shift?', '结束本班次？'), question, t('End the shift', '结束班次')))) return;
    await post(path`/v1/shifts/${shift.shift}/cash-up`, { counted: counted.trim() }, { seller: seller() });
    redraw();
  });

/** @param {any} shift */
export function shiftCard(shift) {
  const sum = (/** @type {string} */ name) => shift[name] && money(shift[name], shift.currency);
  const figures = facts([
    [t('Opened', '开班时间'), dateTime(shift.opened_at)],
    [t('Float', '备用金'), sum('float')],
    [t('Taken', '收款'), sum('taken')],
    [t('Paid out', '退款'), sum('paid_out')],
    [t('Should be in the drawer', '应有现金'), sum('expected')],
    [t('Counted', '实点现金'), sum('counted')],
  ]);
  return card(t(`Shift ${shift.shift}`, `第 ${shift.shift} 班`), [figures, !shift.closed_at && el('div.counter-narrow', cashUpForm(shift))], result(shift));
}

export async function shiftsCard() {
  const list = el('div');
  const cashUp = (/** @type {any} */ row) => dialog(t(`Cash up for ${row.clerk}`, `代 ${row.clerk} 结账`), () => cashUpForm(row));
  /** @param {string} [until] */
  async function load(until) {
    const { shifts } = await get('/v1/shifts', { seller: seller(), until });
    /** @type {Parameters<typeof table<any>>[0]} */
    const columns = [
      [t('Clerk', '售票员'), (row) => [row.clerk, el('small', dateTime(row.opened_at))]],
      [t('Taken', '收款'), (row) => money(row.taken, row.currency), 'number'],
      [t('Paid out', '退款'), (row) => money(row.paid_out, row.currency), 'number'],
      [t('Should be in the drawer', '应有现金'), (row) => money(row.expected, row.currency), 'number'],
      [t('Result', '结果'), result],
      [t('Actions', '操作'), (row) => !row.closed_at && button(t('Cash up', '结账'), () => cashUp(row), 'small'), 'actions'],
    ];
    fill(list, table(columns, shifts, t('No shift began in these days.', '这几天没有班次。')));
  }
  await load();
  const change = (/** @type {{target: HTMLInputElement}} */ { target }) => load(target.value).catch((error) => toast(messageOf(error), 'bad'));
  return card(t('Shifts', '班次'), list, field('until', t('The seven days until', '截至该日的七天'), { type: 'date', change }));
}
