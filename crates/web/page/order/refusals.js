// The refusals of a payment or a new code, in plain words.

moreRefusals.push(function () {
  var otherWay = t(' Please pay another way.', '请换一种方式支付。');
  return {
    ticket_used: t('This ticket has been used, so its code cannot be replaced.', '此票已使用，无法更换二维码。'),
    bank_not_offered: t('This cannot be paid by bank debit.', '不支持银行代扣。') + otherWay,
    bank_too_late: t('The bank could not answer in time.', '时间太近，银行来不及扣款。') + otherWay,
    bank_limit: t('No more tickets can wait for the bank.', '等待银行扣款的票已达上限。') + otherWay
  };
});
