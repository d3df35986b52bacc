// Gives a number to someone who has no identity document.

import { explain, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, fields, form } from '../../lib/form.js';
import { seller } from '../../lib/session.js';
import { button, card, confirm, notice } from '../../lib/ui.js';
import { t } from '../../lib/words.js';

explain({ not_registered: t('Nobody is registered with these details.', '没有与这些信息相符的登记。') });

/** @param {HTMLElement} body */
export function people(body) {
  const result = el('div.result', null, { role: 'status' });

  /** @param {Record<string, string>} person */
  async function strikeOff(person) {
    const text = t('Their number can no longer be used to order. Their orders stay.', '其登记号将不能再用于购票，已有订单不受影响。');
    if (!(await confirm(t(`Strike ${person.name} off?`, `注销 ${person.name} 的登记？`), text, t('Strike off', '注销'), 'danger'))) return;
    await post('/v1/people/remove', { ...person, seller: seller() });
    fill(result, notice(t(`${person.name} is no longer registered.`, `已注销 ${person.name} 的登记。`)));
  }

  /** @param {Record<string, string>} person */
  async function register(person) {
    fill(result, null);
    const { number } = await post('/v1/people', { ...person, seller: seller() });
    fill(result, [
      el('p', t(`${person.name} can order with this registration number, under the same name:`, `${person.name} 可凭以下登记号和同一姓名购票：`)),
      el('code.given', number),
      button(t('Strike this person off', '注销此登记'), () => strikeOff(person), 'small.danger'),
    ]);
  }

  const content = fields([
    field('name', t('Name', '姓名'), { required: true }),
    field('born', t('Date of birth', '出生日期'), { type: 'date', required: true }),
    field('mark', t('Home town or other mark', '籍贯或其他区分信息'), { hint: t('Only to tell namesakes apart.', '仅用于区分同名同生日者。') }),
  ]);
  const about = t('The same details always give the same number, so this also finds one that was lost.', '相同的信息总是得到同一个登记号，因此也可用于找回。');
  fill(body, card(t('Register a person', '登记无证件人员'), [el('p.muted', about), form(content, t('Give the number', '生成登记号'), register), result]));
}
