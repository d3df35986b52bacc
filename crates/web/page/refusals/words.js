// The refusals that any form can get, in plain words.

/** The server's own words are English. @param {Problem} problem */
function invalidField(problem) {
  /** @type {Words} */
  var fields = {
    name: '请填写正确的姓名。',
    number: '证件号码有误，请核对号码和证件类型。',
    type: '请换一种证件。',
    phone: '请填写正确的手机号码；境外号码请加国家代码，如 +44。',
    email: '请填写正确的邮箱地址。',
    qq: '请填写正确的 QQ 号码。',
    secret: '密码须为 8 至 128 个字符。',
    address: '地址不能超过 300 个字。',
    fare: '此票种不适用：请核对出行当天的年龄，以及该票种适用的席别和日期。',
    born: '请填写正确的出生日期。',
    card: '请填写正确的优惠证件号码。',
    until: '截止时间须晚于现在。',
    tickets: '每次只能改签同一程的票。'
  };
  return t(problem.detail || '', fields[(problem.field || '').replace(/.*\./, '')] || '填写有误，请核对。');
}

moreRefusals.unshift(function (problem) {
  var detail = problem.detail || '';
  var tooOften = t('These details were sent too often.', '这些信息提交过于频繁。');
  return {
    seat_taken: t('Somebody else has this seat.', '所选座位已被占用。'),
    sms_code_wrong: t('That is not the code that was sent.', '验证码不正确。'),
    challenge_invalid: t('This code has expired, or was tried too often. Ask for a new one.', '验证码已过期或错误次数过多，请重新获取。'),
    no_service: t('This seller cannot verify that online. Please ask their staff.', '暂不支持在线验证，请联系售票方工作人员。'),
    codes: t('This phone has been sent too many codes.', '此手机获取验证码过于频繁。'),
    codes_per_day: t('The seller has sent all of today’s codes.', '今日验证码已发完。'),
    erased: t('The personal data of this order has been erased.', '此订单的个人信息已删除。'),
    unknown_method: t('This way to pay is no longer offered. Please pay another way.', '此支付方式已停用。请换一种方式支付。'),
    too_many_payments: t('Too many payments were started for this order. Please finish one of them.', '此订单发起支付的次数过多，请完成其中一笔。'),
    unknown_stop: t('No such station.', '没有这个车站。'),
    consent_required: t('Please read the seller’s terms, and agree to them.', '请阅读并同意售票方的条款。'),
    consent_outdated: t('The seller’s terms have changed. Please read them, and agree again.', '售票方的条款已更新，请阅读后重新同意。'),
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
    form_reused: t('Your earlier form had arrived, and this is its order. Your later changes were not sent.', '您之前提交的表单已送达，这是它的订单。之后的修改未提交。'),
    form_expired: t('The form was not decided within an hour.', '一小时内未能处理，已失效。'),
    unknown_order: t('No order matches these details.', '没有找到订单，请核对。'),
    unknown_offer: t(detail, '没有这个项目。'),
    invalid_form: invalidField(problem),
    amount_limit: t(detail, '金额超出上限。'),
    discount_invalid: t('This discount code is not valid.', '优惠码无效或已过期。'),
    discount_used: t('This discount code has been used up.', '此优惠码已用完。'),
    not_payable: t('It can no longer be paid.', '已无法支付。')
  };
});
