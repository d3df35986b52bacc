// The refusals of a payment, in plain words.

moreRefusals.push(function () {
  var otherWay = t(' Please pay another way.', '请换一种方式支付。');
  return {
    unknown_method: t('This way to pay is no longer offered.', '此支付方式已停用。') + otherWay,
    too_many_payments: t('Too many payments were started for this order. Please finish one of them.', '此订单发起支付的次数过多，请完成其中一笔。'),
    bank_not_offered: t('This cannot be paid by bank debit.', '不支持银行代扣。') + otherWay,
    bank_too_late: t('The bank could not answer in time.', '时间太近，银行来不及扣款。') + otherWay,
    bank_limit: t('No more tickets can wait for the bank.', '等待银行扣款的票已达上限。') + otherWay
  };
});
