// The check before a sale.

import { get, path } from '../../lib/api.js';
import { el } from '../../lib/dom.js';
import { dialog, facts, notice } from '../../lib/ui.js';
import { t } from '../../lib/words.js';
import { alertName } from './words.js';

/** @typedef {{code: string, stops_sale: boolean, detail: string}} Warning */
/** @typedef {{title: string, facts: {name: string, value: string}[]}} Section */

/** @type {Record<string, string>} */
const WARNINGS = {
  closed: t('The sale is closed', '销售已截止'),
  called_off: t('It has been called off', '已取消'),
  sold_out: t('No place is left', '已无余票'),
  paused: t('The sale is paused', '销售已暂停'),
  missing_service: t('A service that the sale needs is not set up', '缺少销售所需的短信或实名服务'),
  shedding: t('New orders are being refused', '新订单正被拒绝'),
  no_way_to_pay: t('Buyers have no way to pay', '没有可用的支付方式'),
  only_bank: t('Buyers can pay only by bank debit', '只能通过银行代扣支付'),
  test_mode: t('Test mode takes no real money', '测试模式不会收取真实款项'),
  exempt_networks: t('Some networks have no limits', '部分网络不受限流'),
  no_trusted_proxy: t('No proxy is trusted', '未设置可信代理'),
  no_alert_hook: t('Alerts reach nobody', '告警不会通知任何人'),
  manual_wave: t('Some places wait for you to release them', '有一批票等待手动放出'),
  allotment_without_key: t('Places are kept for a customer without a key', '为没有密钥的客户预留了票'),
  small_quiz: t('The quiz has too few questions', '题库题目过少'),
  short_hold: t('Winners have little time to pay', '中签者的支付时间过短'),
  low_sms_cap: t('The daily cap on text messages is too low', '每日短信上限过低'),
};

/** @param {Warning} warning */
const warningNotice = ({ code, stops_sale, detail }) =>
  el(`details.notice.${stops_sale ? 'bad' : 'warn'}`, [el('summary', WARNINGS[code] ?? alertName(code)), el('p', detail, { lang: 'en' })]);

/** @param {Section} section */
const settings = ({ title, facts: all }) => [el('h3', title), facts(all.map(({ name, value }) => [name, value]))];

/** @param {string} id */
export async function showCheck(id) {
  /** @type {{ready: boolean, warnings: Warning[], sections: Section[]}} */
  const { ready, warnings, sections } = await get(path`/v1/offers/${id}/check`);
  dialog(t('Check before the sale', '开售前检查'), () => [
    ready ? notice(el('b', t('Nothing stops the sale.', '没有妨碍销售的问题。')), 'good') : notice(el('b', t('It cannot sell as it is.', '目前无法销售。')), 'bad'),
    warnings.map(warningNotice),
    el('details', [el('summary', t('All the settings in force', '当前生效的全部设置（英文）')), el('div', sections.map(settings), { lang: 'en' })]),
  ]);
}
