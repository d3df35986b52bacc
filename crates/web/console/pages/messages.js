// Where news of orders goes, and how far each destination has come.

import { get, path, post } from '../lib/api.js';
import { el, fill } from '../lib/dom.js';
import { field, form, select } from '../lib/form.js';
import { keepFresh, seller } from '../lib/session.js';
import { badge, button, card, dialog, heading, messageOf, notice, table, toast } from '../lib/ui.js';
import { count, t } from '../lib/words.js';

/** @typedef {{name: string, seller: string, state: string, after: number, retrying: number[], backlog: number, failure: string | null, given_up: number, last_given_up: number | null}} Destination */

/** @type {Record<string, string>} */
const NAMES = { mail: t('Mail to buyers', '购买者邮件'), sms: t('Texts to buyers', '购买者短信'), staff_mail: t('Mail to staff', '工作人员邮件') };

/** @type {Record<string, [string, string]>} */
const STATES = { working: [t('Working', '正常'), 'good'], failing: [t('Failing', '发送失败'), 'bad'], off: [t('Turned off by the receiver', '已被接收方关闭'), 'warn'] };

/** @param {Destination} webhook @param {number} [after] */
async function replay({ name, seller }, after) {
  await post(path`/v1/webhooks/${name}/replay`, { seller, after });
  toast(t(`${name} is being sent its events.`, `正在向 ${name} 发送事件。`));
}

/** @param {Destination} webhook */
async function askReplay(webhook) {
  const first = field('after', t('Number of the first event', '起始事件编号'), { type: 'number', min: 1, max: webhook.after + webhook.backlog + 1, required: true, value: webhook.last_given_up ?? Math.max(webhook.after, 1) });
  const which = select('which', t('Events', '范围'), [['some', t('From a certain one on', '从指定事件开始')], ['all', t('All, from the very first', '全部事件')]], { change: ({ target }) => (first.hidden = target.value === 'all') });
  const about = t(`It has had those up to number ${count(webhook.after)}. Events keep their ids, so the receiver can tell repeats.`, `已发送至第 ${count(webhook.after)} 号事件。重发的事件标识不变，接收方可据此去重。`);
  const after = await dialog(t(`Send ${webhook.name} its events again`, `向 ${webhook.name} 重发事件`), (close) =>
    form([el('p.muted', about), which, first], t('Send them', '开始重发'), ({ which, after }) => close(which === 'all' ? 0 : after - 1)),
  );
  if (typeof after === 'number') await replay(webhook, after);
}

/** @param {(one: Destination) => string} nameOf @returns {[string, (one: Destination) => import('../lib/dom.js').Content, ('number' | 'actions')?][]} */
const columns = (nameOf) => [
  [t('Destination', '目标'), (one) => el('b', nameOf(one))],
  [t('State', '状态'), ({ state, failure }) => [badge(...STATES[state]), state === 'failing' && el('small', failure, { lang: 'en' })]],
  [t('Waiting', '待发送'), ({ backlog }) => count(backlog), 'number'],
  [t('To be tried again', '待重试'), ({ retrying }) => count(retrying.length), 'number'],
  [t('Given up', '已放弃'), ({ given_up }) => count(given_up), 'number'],
];

/** @param {Destination} webhook */
const actions = (webhook) => [webhook.state !== 'working' && button(t('Go on now', '立即恢复'), () => replay(webhook), 'small.primary'), button(t('Send again', '重发'), () => askReplay(webhook), 'small')];

/** @param {HTMLElement} view */
export default async function (view) {
  const [body, trouble] = [el('div'), el('div')];
  let drawn = '';
  async function show() {
    const all = await get('/v1/webhooks');
    fill(trouble, null);
    // Drawing again would lose the keyboard's place.
    if (drawn === (drawn = JSON.stringify(all))) return;
    const [messages, webhooks] = [all.messages, all.webhooks].map((some) => some.filter((/** @type {Destination} */ one) => one.seller === seller()));
    fill(body, [
      card(t('Mail and texts', '邮件与短信'), table(columns(({ name }) => NAMES[name] ?? name), messages, t('No mail server or SMS gateway is set up, so buyers are sent nothing.', '尚未配置邮件服务器或短信网关，购买者不会收到通知。'))),
      card(t('Webhooks', 'Webhook'), table([...columns(({ name }) => name), [t('Actions', '操作'), actions, 'actions']], webhooks, t('No other system is told of orders.', '尚未配置向其他系统推送订单事件。'))),
    ]);
  }
  await show();
  const note = t('A destination that is down loses nothing, and delays no order. Destinations are set in the server’s configuration.', '目标暂时不可用时不会丢失消息，也不影响下单。发送目标在服务器配置文件中设置。');
  fill(view, [heading(t('Messages', '消息'), null, note), trouble, body]);
  keepFresh(view, 3000, show, (error) => fill(trouble, notice(messageOf(error), 'bad')));
}
