// The keys with which institutions' and clerks' own programs order.

import { get, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { FieldError, field, fields, form, select } from '../../lib/form.js';
import { redraw, seller } from '../../lib/session.js';
import { badge, button, card, confirm, dialog, notice, table, toast } from '../../lib/ui.js';
import { t } from '../../lib/words.js';

/** @typedef {{seller: string, name: string, role: 'institution' | 'clerk'}} Key */

const roles = { institution: t('Institution', '机构'), clerk: t('Clerk', '售票员') };

/** @returns {Promise<Key[]>} */
export const ownKeys = async () => (await get('/v1/keys')).keys.filter((/** @type {Key} */ key) => key.seller === seller());

/** @param {string} name @param {string} role */
async function issue(name, role) {
  const { key } = await post('/v1/keys', { name, role, seller: seller() });
  const copy = () => navigator.clipboard.writeText(key).then(() => toast(t('Copied.', '已复制。')));
  await dialog(t(`The key of ${name}`, `${name} 的密钥`), (close) => [
    el('code.given', key),
    notice(t('It is shown only now. Hand it over as you would a password.', '密钥仅显示这一次，请像密码一样妥善转交。'), 'warn'),
    el('div.actions.end', [navigator.clipboard && button(t('Copy', '复制'), copy), button(t('Done', '完成'), () => close(), 'primary')]),
  ]);
  redraw();
}

/** @param {Key} key */
async function replace({ name, role }) {
  const text = t('The old key stops working at once. The new one opens the same orders.', '旧密钥立即失效，新密钥仍可管理原有订单。');
  if (await confirm(t(`Replace the key of ${name}?`, `更换 ${name} 的密钥？`), text, t('Replace the key', '更换密钥'))) await issue(name, role);
}

/** @param {Key} key */
async function revoke({ name }) {
  const text = t('It stops working at once. Its orders stay.', '密钥立即失效，已有订单不受影响。');
  if (!(await confirm(t(`Revoke the key of ${name}?`, `吊销 ${name} 的密钥？`), text, t('Revoke the key', '吊销密钥'), 'danger'))) return;
  await post('/v1/keys/revoke', { name, seller: seller() });
  redraw();
}

/** @param {HTMLElement} body */
export async function keys(body) {
  const known = await ownKeys();
  /** @param {Record<string, string>} values */
  function add({ name, role }) {
    if (known.some((key) => key.name === name)) throw new FieldError('name', t('This name has a key already.', '该名称已有密钥。'));
    return issue(name, role);
  }
  const content = fields([
    field('name', t('Name', '名称'), { required: true, pattern: '[A-Za-z0-9_.\\-]{1,64}', hint: t('Letters, digits and dashes, like city-college.', '字母、数字或连字符，如 city-college。') }),
    select('role', t('For', '类型'), Object.entries(roles)),
  ]);
  const list = table(
    [
      [t('Name', '名称'), ({ name }) => el('b', name)],
      [t('For', '类型'), ({ role }) => badge(roles[role], role === 'clerk' ? '' : 'info')],
      [t('Actions', '操作'), (key) => [button(t('Replace', '更换'), () => replace(key), 'small'), button(t('Revoke', '吊销'), () => revoke(key), 'small.danger')], 'actions'],
    ],
    known,
    t('Nobody has a key yet.', '还没有发放任何密钥。'),
  );
  const about = t(
    'An institution, such as a school or an agency, orders in larger groups and ahead of the public. A clerk’s key is for a counter’s own program; clerks who use this console need none.',
    '机构（如学校、旅行社）可优先下大额团体订单。售票员密钥供窗口自有程序使用，使用本控制台的售票员无需密钥。',
  );
  fill(body, [card(null, list), card(t('Issue a key', '发放密钥'), [el('p.muted', about), form(content, t('Issue the key', '发放'), add)])]);
}
