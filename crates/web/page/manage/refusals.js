// The refusals of refunds, changes and invoices, in plain words.

moreRefusals.push(function () {
  return {
    too_late: t('It is too late to do this here. Please ask the seller.', '已过自助办理时间，请联系售票方。'),
    ticket_not_valid: t('One of these tickets is not valid any more. Please look at the order again.', '有的票已失效，请返回订单查看。'),
    costs_more: t('It costs more than a moment ago, so nothing was done. Please look at the new sum.', '费用已变化，尚未办理。请确认新的金额。'),
    not_interchangeable: t('These tickets cannot be changed to that.', '不能改签到该场次或车次。'),
    change_limit: t('These tickets cannot be changed, or not once more.', '这些票不可改签，或改签次数已用完。'),
    change_not_open: t('That one takes no changes now: it is paused, or has a draw, a waiting room or checks of its own.', '该场次已暂停，或需抽签、排队、核验，暂不能改签。'),
    shipped: t('It has been shipped. Please ask the seller.', '商品已发货，请联系售票方。'),
    invoice_requested: t('An invoice has been asked for with other details. Please ask the seller to correct it.', '已用其他信息申请过发票，如需更正请联系售票方。'),
    nothing_to_invoice: t('Nothing was paid for this order, or all of it goes back.', '此订单没有可开票的金额。')
  };
});
