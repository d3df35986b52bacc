// Compares the ledger with what banks and payment providers say.

import { upload } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { FieldError, field, fields, form, select } from '../../lib/form.js';
import { link, me, seller } from '../../lib/session.js';
import { blameFile, saveTable, sheetFields } from '../../lib/transfer.js';
import { button, card, notice, stats, table } from '../../lib/ui.js';
import { count, day, money, t } from '../../lib/words.js';

/** @typedef {{amount: string, currency: string, at: string} | null} Side */
/** @typedef {{kind: string, order: string | null, id: string, is_refund: boolean, at_provider: Side, in_ledger: Side, detail: string}} Difference */
/** @typedef {{provider: string, seller: string | null, from: string, to: string, not_checked: string | null, matched: number, pending: number, differences: Difference[]}} Account */

const MOST_SHOWN = 200;

/** @type {Record<string, string>} */
const PROVIDERS = {
  bank: t('Bank', '银行'),
  alipay: t('Alipay', '支付宝'),
  wechat: t('WeChat Pay', '微信支付'),
  stripe: 'Stripe',
  shop: t('The shop’s checkout', '商城收银台'),
  cash: t('Cash', '现金'),
  imported: t('The old system', '旧系统'),
};

/** @type {Record<string, string>} */
const KINDS = {
  only_at_provider: t('In the statement, not in the ledger', '对账单有，账目中无'),
  only_in_ledger: t('In the ledger, not in the statement', '账目中有，对账单无'),
  other_amount: t('The amounts differ', '金额不一致'),
  other_currency: t('The currencies differ', '币种不一致'),
  twice_at_provider: t('Twice in the statement', '对账单中重复'),
  unknown_refund: t('A refund that was not ordered here', '非本系统发起的退款'),
  foreign_trade: t('For no order here', '不属于本系统的订单'),
  not_checked: t('Its statement could not be had', '未能取得对账单'),
};

/** @param {Side} side */
const sum = (side) => side && money(side.amount, side.currency);

/** @param {Difference[]} differences */
function saveDifferences(differences) {
  const head = t(['Difference', 'Order', 'Reference', 'Refund', 'Statement', 'Where', 'Ledger', 'When', 'Detail'], ['差异', '订单号', '流水号', '退款', '对账单金额', '位置', '账目金额', '时间', '说明']);
  const sides = (/** @type {Difference} */ one) => [one.at_provider, one.in_ledger].flatMap((side) => [side?.amount, side?.at]);
  saveTable([head, ...differences.map((one) => [KINDS[one.kind], one.order, one.id, one.is_refund ? t('yes', '是') : '', ...sides(one), one.detail])], 'differences.csv');
}

/** @param {Account} account */
function accountCard({ provider, seller, from, to, not_checked, matched, pending, differences }) {
  const title = [PROVIDERS[provider] ?? t('Test payments', '测试支付'), me.sellers.length > 1 && seller, from === to ? day(from) : `${day(from)} – ${day(to)}`].filter(Boolean).join(' · ');
  if (not_checked) {
    const remedy = provider === 'test' ? t('No real money moved.', '不涉及真实资金。') : t('Not compared. Choose it above, with its statement as a file.', '未核对。请在上方选择该渠道并上传对账单。');
    return card(title, [el('p', remedy), provider !== 'test' && el('small', not_checked.split(';')[0], { lang: 'en' })]);
  }
  const list = table(
    [
      [t('Difference', '差异'), ({ kind, is_refund }) => [KINDS[kind], is_refund && el('small', t('Refund', '退款'))]],
      [t('Order', '订单'), ({ order, id }) => (order ? el('a.mono', order, { href: link('orders', order) }) : el('code', id))],
      [t('Statement', '对账单'), ({ at_provider }) => sum(at_provider), 'number'],
      [t('Ledger', '账目'), ({ in_ledger }) => sum(in_ledger), 'number'],
    ],
    differences.slice(0, MOST_SHOWN),
  );
  const figures = stats([[t('Matched', '核对一致'), count(matched)], [t('Differences', '差异'), count(differences.length)], [t('Refunds under way', '退款处理中'), count(pending)]]);
  const hasAny = differences.length > 0;
  return card(title, [figures, hasAny && list], hasAny && button(t('Download the differences', '下载全部差异'), () => saveDifferences(differences), 'small'));
}

/** @param {HTMLElement} body */
export function reconcile(body) {
  const result = el('div');
  /** @param {Record<string, any>} values */
  async function compare({ provider, file, encoding, currency, whose, from, to }) {
    if (Boolean(provider) !== Boolean(file?.size)) throw new FieldError(provider ? 'file' : 'provider', provider ? t('Choose its statement.', '请选择对账单文件。') : t('Say whose statement the file is.', '请选择该对账单所属的渠道。'));
    fill(result, null);
    const ofFile = provider && { provider, encoding, currency: currency.toUpperCase(), seller: whose };
    const { passed, accounts } = await upload('/v1/reconcile', file ?? new Blob(), { from, to, ...ofFile }).catch(blameFile);
    const verdict = passed ? notice(t('Everything matches.', '全部核对一致。'), 'good') : notice(t('Some money does not match, or could not be compared.', '存在差异，或有款项未能核对。'), 'warn');
    fill(result, [verdict, accounts.map(accountCard)]).scrollIntoView({ block: 'nearest' });
  }
  // Sellers may share an account with a provider, so only those who have all of them can fetch its statement.
  const fetched = me.seller ? [] : [['', t('Fetch from Alipay, WeChat Pay and Stripe', '自动获取支付宝、微信支付、Stripe 账单')]];
  const content = [
    fields([
      select('provider', t('Statement of', '渠道'), [...fetched, ...Object.entries(PROVIDERS)], { value: 'bank' }),
      field('from', t('First day', '开始日期'), { type: 'date', hint: t('If blank, the file’s own days, or yesterday.', '留空则按文件中的日期，或昨天。') }),
      field('to', t('Last day', '结束日期'), { type: 'date' }),
    ]),
    fields([
      sheetFields(t('Statement', '对账单'), false),
      field('currency', t('Currency', '币种'), { maxlength: 3, hint: t('Only if you sell in several, and the file names none.', '仅当有多个币种且文件未注明时填写。') }),
      me.sellers.length > 1 && select('whose', t('It has the money of', '款项归属'), [[String(seller()), String(seller())], ['', t('All sellers', '全部售票方')]]),
    ]),
  ];
  fill(body, [card(t('Reconcile a statement', '对账'), [el('p.muted', t('Each payment and refund is compared with the ledger. Nothing is changed.', '逐笔核对收款与退款，不会更改任何数据。')), form(content, t('Compare', '开始对账'), compare)]), result]);
}
