// What the desk calls things.

import { explain } from '../../lib/api.js';
import { dateTime, t } from '../../lib/words.js';

explain({
  seat_taken: t('Somebody has this seat, or it is kept for the waitlist.', '该座位已有人，或已为候补保留。'),
  no_free_seat: t('No other seat of this class is free all the way.', '该席别没有其他全程空闲的座位。'),
  no_such_seat: t('This class has no such seat.', '该席别没有这个座位。'),
  no_way_to_send: t('Neither mail nor texts can be sent to this buyer.', '无法向该购买人发送邮件或短信。'),
  nothing_to_resend: t('As this order stands, its buyer gets no message.', '订单当前状态下没有可发送的通知。'),
  resend_limit: t('A message is sent again at most five times in a day.', '每天最多重发五次。'),
  no_personal_data: t('This order no longer has any personal data.', '该订单已没有个人信息。'),
  infant_alone: t('An infant would be left without an adult. Refund them together.', '婴儿不能没有成人陪同，请一并退票。'),
  costs_more: t('The fee has just gone up. Open this again to see it.', '手续费刚刚上调，请重新打开查看。'),
  staff_only: t('Your role does not allow this.', '您的角色无权执行此操作。'),
  no_place: t('There is no place to give.', '已无票可出。'),
});

/** @param {Record<string, string>} names @returns {(name: string) => string} */
const namer = (names) => (name) => names[name] ?? name.replaceAll('_', ' ');

export const methodName = (/** @type {string} */ method) =>
  namer({
    test: t('Test payment', '测试支付'),
    cash: t('Cash', '现金'),
    alipay: t('Alipay', '支付宝'),
    wechat: t('WeChat Pay', '微信支付'),
    stripe: t('Card', '银行卡'),
    shop: t('Shop', '商户代收'),
    bank: t('Bank debit', '银行代扣'),
    imported: t('Earlier system', '原系统'),
  })(method.split('_')[0]);

export const documentName = namer({
  resident_id: t('Resident ID', '居民身份证'),
  passport: t('Passport', '护照'),
  military_id: t('Military ID', '军官证'),
  hk_macao_permit: t('Hong Kong and Macao permit', '港澳通行证'),
  taiwan_permit: t('Taiwan permit', '台胞证'),
  registration: t('Registration', '登记号'),
});

export const channelName = namer({ online: t('Online', '网上购买'), clerk: t('At the counter', '窗口购买'), institution: t('By an institution', '机构购买'), imported: t('Earlier system', '原系统导入') });

export const refundState = namer({
  owed: t('Refund to be sent', '待退款'),
  withheld: t('Late money kept for a decision', '逾期款项待处理'),
  sent: t('Refund on its way', '退款处理中'),
  failed: t('Refund failed', '退款失败'),
  returned: t('Refunded', '已退款'),
  paid_by_hand: t('Refunded by hand', '已人工退款'),
});

export const refundReason = namer({
  cancelled: t('cancelled', '退票'),
  changed: t('changed to a cheaper ticket', '改签退差价'),
  called_off: t('called off', '场次或车次取消'),
  waitlist: t('prepaid for the waitlist', '候补预付款'),
  late_payment: t('paid too late', '逾期付款'),
  second_payment: t('paid twice', '重复付款'),
  wrong_amount: t('wrong amount', '金额不符'),
  wrong_currency: t('wrong currency', '币种不符'),
  payment_returned: t('taken back by the bank', '银行退回扣款'),
});

export const gateFault = namer({
  used: t('it had been used', '该票已使用过'),
  refunded: t('it had been refunded', '该票已退'),
  changed: t('it had been changed', '该票已改签'),
  old_code: t('its code had been replaced', '该二维码已作废'),
  called_off: t('it had been called off', '场次或车次已取消'),
  suspended: t('it was suspended', '场次或车次已暂停'),
  unpaid: t('it was not paid for', '该票未支付'),
  wrong_event: t('it is for another event', '场次不符'),
  wrong_train: t('it is for another train', '车次不符'),
  wrong_day: t('it is for another day', '日期不符'),
  wrong_station: t('it is from another station', '车站不符'),
  over: t('it was over', '已结束'),
});

/** @type {Record<string, [string, string]>} */
const TICKET_STATES = {
  wanted: [t('Wanted', '待分配'), 'info'],
  held: [t('Held', '已保留'), 'warn'],
  valid: [t('Valid', '有效'), 'good'],
  released: [t('Released', '已释放'), ''],
  refunded: [t('Refunded', '已退票'), ''],
  changed: [t('Changed', '已改签'), ''],
  called_off: [t('Called off', '已取消'), ''],
};

/** With the tone of its badge. @param {string} state @returns {[string, string]} */
export const ticketState = (state) => TICKET_STATES[state] ?? [state, ''];

/** @param {any} trip */
export const tripName = (trip) => (trip.train ? `${trip.train} ${trip.from_name} → ${trip.to_name}` : trip.offer_name);

/** @param {any} trip */
export const tripTime = (trip) => ((trip.departs ?? trip.starts) ? dateTime(trip.departs ?? trip.starts) : '');

/** @param {unknown[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(' · ');
