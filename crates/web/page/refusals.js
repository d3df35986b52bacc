// Refusals in plain words. Each script that comes on demand brings its own.

/** @type {((problem: Problem) => Words)[]} */
var moreRefusals = [];

/** @param {Problem} problem */
function cause(problem) {
  var detail = problem.detail || '';
  var tooOften = t('These details were sent too often.', '这些信息提交过于频繁。');
  /** @type {Words} */
  var words = {
    no_reply: t('No reply. It is safe to try again.', '没有收到回复，可放心重试。'),
    overloaded: t('It is very busy.', '当前人数较多。'),
    stored: t('Your form is stored, and will be decided shortly.', '订单已保存，稍后处理。'),
    rate_limited: t('Too many requests came from your network.', '您的网络请求过多。'),
    document: tooOften,
    phone: tooOften,
    unpaid_per_network: t('Your network holds too many unpaid tickets.', '您的网络未支付的票过多。'),
    cooling_down: t('Too many of your orders went unpaid.', '您多次下单未支付。'),
    not_on_sale: problem.opens_at ? notOnSale(problem.opens_at) : t('It is not on sale now.', '当前不在售。'),
    sold_out: t('Not enough tickets are left. ', '余票不足。') +
      (problem.may_return_at ? t('Unpaid ones may return at ', '未支付的票可能退回：') + hour(problem.may_return_at) + t('. ', '。') : '') +
      (problem.next_wave_at ? nextWave(problem.next_wave_at) : ''),
    person_limit: t('One of these people already has a ticket or an order, or is listed twice.', '有人已有此票或订单，或重复填写。'),
    phone_limit: t('This contact cannot order any more.', '此联系方式的订单已达上限。'),
    not_registered: t('This name and number are not registered.', '姓名与登记号不符。'),
    trip_conflict: t('One of these people cannot take this trip.', '有人的行程冲突。'),
    unpaid_limit: t('Pay or cancel your other orders first.', '请先支付或取消其他订单。'),
    form_expired: t('The form was not decided within an hour.', '一小时内未能处理，已失效。'),
    unknown_order: t('No order matches these details.', '没有找到订单，请核对。'),
    unknown_offer: t(detail, '没有这个项目。'),
    invalid_form: t(detail, '填写有误，请核对。'),
    amount_limit: t(detail, '金额超出上限。'),
    discount_invalid: t('This discount code is not valid.', '优惠码无效或已过期。'),
    discount_used: t('This discount code has been used up.', '此优惠码已用完。'),
    not_payable: t('It can no longer be paid.', '已无法支付。')
  };
  moreRefusals.forEach(function (more) {
    var added = more(problem);
    for (var code in added) words[code] = added[code];
  });
  return words[problem.limit || ''] || words[problem.code] || detail || problem.code;
}

/** @param {Problem} problem */
function explain(problem) {
  return cause(problem) + (problem.wait ? t(' Try again in ' + span(problem.wait) + '.', '请 ' + span(problem.wait) + '后重试。') : '');
}
