// Names for the server's codes.

import { badge } from '../../lib/ui.js';
import { t } from '../../lib/words.js';

/** For a code that has no name here. @param {string} code */
const spaced = (code) => code[0].toUpperCase() + code.slice(1).replaceAll('_', ' ');

/** @param {Record<string, string>} names @returns {(code: string) => string} */
export const namer = (names) => (code) => names[code] ?? spaced(code);

/** @type {Record<string, [string, string]>} */
const STATES = {
  on_sale: [t('On sale', '销售中'), 'good'],
  not_open: [t('Not open yet', '未开售'), 'info'],
  paused: [t('Paused', '已暂停'), 'warn'],
  suspended: [t('Suspended', '已停售'), 'warn'],
  called_off: [t('Called off', '已取消'), 'bad'],
  closed: [t('Sale closed', '已截止'), ''],
  over: [t('Over', '已结束'), ''],
};

/** @param {string} state */
export const stateBadge = (state) => badge(...STATES[state]);

export const kindName = namer({
  event: t('Event', '活动'),
  post: t('Post', '职位'),
  run: t('Train', '车次'),
  timetable: t('Timetable', '时刻表'),
  exam: t('Exam', '考试'),
});

export const causeName = namer({
  sold_out: t('Sold out', '已售罄'),
  not_on_sale: t('Not on sale', '不在销售时间'),
  called_off: t('Called off', '已取消'),
  seat_taken: t('The chosen seat was taken', '所选座位已售出'),
  person_limit: t('Limit per person', '超过每人限购'),
  phone_limit: t('Limit per phone', '超过手机号限购'),
  unpaid_limit: t('Too many unpaid orders', '未支付订单过多'),
  amount_limit: t('Order too expensive', '超过订单金额上限'),
  trip_conflict: t('Already on another train', '行程冲突'),
  rate_limited: t('Sent too fast', '提交过于频繁'),
  overloaded: t('Server too busy', '服务器繁忙'),
  invalid_form: t('Mistake in the form', '表单有误'),
  too_large: t('Form too large', '表单过大'),
  form_expired: t('Form too old', '表单已过期'),
  form_reused: t('Form sent again, changed', '表单重复且内容不同'),
  unknown_offer: t('No such event or train', '活动或车次不存在'),
  unauthorized: t('Key not valid', '密钥无效'),
  not_registered: t('Person not registered', '人员未登记'),
  pass_required: t('Skipped the waiting room', '未经排队'),
  pass_invalid: t('Pass not valid', '通行证无效'),
  pass_used: t('Pass already used', '通行证已使用'),
  pass_expired: t('Pass expired', '通行证已过期'),
  quiz_required: t('Quiz not answered', '未答题'),
  quiz_wrong: t('Wrong quiz answer', '答题错误'),
  quiz_invalid: t('Question not valid', '题目已失效'),
  quiz_used: t('Answer already used', '答案已使用'),
  code_required: t('No presale code', '缺少预售码'),
  code_invalid: t('Presale code not valid', '预售码无效'),
  code_used: t('Presale code used up', '预售码已用完'),
  discount_invalid: t('Discount not valid', '优惠码无效'),
  discount_used: t('Discount used up', '优惠码已用完'),
  phone_unverified: t('Phone not verified', '手机号未验证'),
  identity_unverified: t('Identity not verified', '身份未核验'),
  identity_failed: t('Identity check failed', '身份核验未通过'),
  displaced: t('Ended for the document’s owner', '被证件本人撤销'),
});

export const alertName = namer({
  saturation: t('The server is not keeping up', '服务器负载过高'),
  stalled_journal: t('Orders cannot be saved', '订单无法保存'),
  stalled_folding: t('Reports have stopped updating', '报表数据停止更新'),
  low_disk: t('The disk is nearly full', '磁盘空间不足'),
  late_payments: t('Payments are arriving late', '有付款在超时后到账'),
  failed_audit: t('The last audit failed', '最近一次核查未通过'),
  stalled_outbox: t('An outside service is not answering', '外部服务没有响应'),
  overdue_draw: t('A draw is overdue', '抽签已逾期'),
  no_writer: t('No server is deciding orders', '没有节点在处理订单'),
  database_away: t('The database cannot be reached', '无法连接数据库'),
  clock_jump: t('The clock has jumped', '服务器时钟跳变'),
  trip_conflict: t('Someone has tickets for two trains at once', '有旅客行程冲突'),
  wrong_payments: t('Wrong or repeated payments have arrived', '收到金额有误或重复的付款'),
  tasks: t('Some money needs a decision', '有款项等待人工处理'),
  undelivered_events: t('Messages are not being delivered', '消息未能送达'),
});
