// What staff have done and seen.

import { get } from '../lib/api.js';
import { el, fill, useStyle } from '../lib/dom.js';
import { field, fields, form } from '../lib/form.js';
import { me } from '../lib/session.js';
import { badge, button, card, heading, table } from '../lib/ui.js';
import { dateTime, t } from '../lib/words.js';
import { actionWords } from './accounts/actions.js';

/** @typedef {{at: string, member: string, seller: string | null, action: string, subject: string, status: number}} Line */

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [member]) {
  const [word] = await Promise.all([actionWords(), useStyle('accounts/style.css', import.meta.url)]);
  const results = el('div');

  /** @param {Line} line */
  function outcome({ action, status }) {
    if (word(action).isView) return badge(t('Saw personal data', '查看个人信息'), 'info');
    if (status < 400) return badge(t('Done', '成功'), 'good');
    return status < 500 ? badge(t('Refused', '被拒绝'), 'warn') : badge(t('Failed', '出错'), 'bad');
  }

  /** @type {[string, (line: Line) => import('../lib/dom.js').Content][]} */
  const columns = [
    [t('When', '时间'), ({ at }) => dateTime(at)],
    [t('Who', '操作人'), (line) => (line.member === '(token)' ? t('Administrator’s token', '管理员令牌') : line.member)],
    [t('What', '操作'), ({ action }) => [word(action).title, word(action).details && el('small', word(action).details)]],
    [t('Concerning', '对象'), ({ subject, seller }) => [subject, me.sellers.length > 1 && seller && el('small', seller)]],
    [t('Result', '结果'), outcome],
  ];

  /** @param {Record<string, string>} filter @param {Line[]} [newer] @param {number} [before] */
  async function load(filter, newer = [], before = undefined) {
    const page = await get('/v1/staff/log', { ...filter, before, limit: 50 });
    const lines = [...newer, ...page.lines];
    const older = page.next && el('div.actions.end', button(t('Show older', '显示更早记录'), () => load(filter, lines, page.next)));
    fill(results, [table(columns, lines, t('Nothing matches.', '没有符合条件的记录。')), older]);
  }

  await load({ member });
  const filters = fields([field('member', t('Member', '成员'), { value: member }), field('subject', t('Order number, or what else it concerns', '订单号或其他对象'))]);
  fill(view, [
    heading(t('Access log', '操作日志'), null, t('Everything that staff did, and each time they saw personal data.', '记录员工的每项操作，以及每一次查看个人信息。')),
    card(null, form(filters, t('Search', '查询'), (filter) => load(filter))),
    card(null, results),
  ]);
}
