// Where an order stands: its place in line, what is still to be paid, and what is on its way back.

/** Where an order stands that has no tickets yet. @param {Order} order */
function standing(order) {
  return [
    !!order.place && line(t('Your place in line', '当前排位'), el('b.big', String(order.place))),
    el('p', t('Your order is kept, and decided in turn. It holds no tickets yet.', '订单会保留，按顺序处理，目前尚未占票。')),
    order.lapses_at && el('small', t('It waits until ', '最迟等待至：') + dateTime(order.lapses_at))
  ];
}

/** @param {Refund} refund */
function refundRow(refund) {
  /** @type {Words} */
  var reasons = {
    cancelled: t('For refunded tickets.', '退票款。'),
    changed: t('The difference to the cheaper ticket.', '改签差价。'),
    called_off: t('The seller has called it off.', '售票方已取消场次。'),
    waitlist: t('Prepaid for the waitlist, and not needed.', '候补预付款中未用到的部分。'),
    late_payment: t('Your payment came after the tickets were released, and none could be given for it.', '付款到账时所占的票已释放，未能出票。'),
    second_payment: t('This was paid twice. The second payment bought nothing.', '重复付款，多付的一笔未出票。'),
    wrong_amount: t('The sum that came was not the one asked for, so it bought nothing.', '到账金额与应付金额不符，未出票。'),
    wrong_currency: t('It came in another currency, so it bought nothing.', '到账币种不符，未出票。'),
    payment_returned: t('The bank took the payment back.', '银行已撤回扣款。')
  };
  /** @type {Words} */
  var states = {
    owed: refund.method === 'cash' ? t('Collect it at the counter', '请到柜台领取') : t('To be sent', '等待退款'),
    withheld: t('Staff are looking for places', '工作人员正在协调'),
    sent: t('On its way', '退款中'),
    failed: t('Delayed; staff will see to it', '退款受阻，工作人员将处理'),
    returned: t('Returned', '已退回'),
    paid_by_hand: t('Paid back by staff', '已由工作人员退还')
  };
  return [line(states[refund.status], money(refund.amount, refund.currency)), el('small', [methodName(refund.method), ' · ', reasons[refund.reason]])];
}

/** @param {Order} order @param {(order: Order) => void} take */
function refundProgress(order, take) {
  var refunds = order.refunds || [];
  var isWithheld = refunds.some(function (refund) {
    return refund.status === 'withheld';
  });
  var hasFees = order.status !== 'held' && order.fees && order.fees !== order.booking_fee;
  return (refunds.length > 0 || hasFees) && el('div.card', [
    el('b', t('Refunds', '退款')),
    refunds.map(refundRow),
    sumLine(order.booking_fee ? t('Fees kept, with the booking fee', '已收费用（含服务费）') : t('Fees kept', '已收手续费'), order.fees, order.currency),
    isWithheld && [
      el('p', t('If they find none in time, the money goes back by itself.', '若未能及时安排，款项将自动退回。')),
      button('second', t('Refund me now instead', '不再等待，立即退款'), function () {
        // Staff may just have found places, and then this would refund the tickets.
        callOrder(order.order, '', {}, function (/** @type {Order} */ fresh) {
          if (fresh.status === 'expired') callOrder(order.order, '/cancel', { body: { fee: '0' } }, take);
          else take(fresh);
        });
      })
    ]
  ], { role: 'status' });
}

/** @param {Order} order @param {(order: Order) => void} take */
function unpaidChange(order, take) {
  return [
    el('div.card.note', [
      el('b', t('Your change is not paid yet', '改签待支付')),
      countdown(t('Time left to pay', '剩余支付时间'), order.pay_by || ''),
      sumLine(t('Difference to pay', '应补差价'), order.change_due, order.currency),
      el('small', t('Your old tickets stay valid until you pay, and if you do not.', '支付前原票仍然有效；不支付则保留原票。')),
      button('link', t('Drop the change', '放弃改签'), function () {
        callOrder(order.order, '/change/cancel', { body: {} }, take);
      })
    ]),
    methodChooser(order, take)
  ];
}

/** @param {Order} order @param {(order: Order) => void} take Shows a newer order. */
function moneyParts(order, take) {
  var refunds = refundProgress(order, take);
  if (order.closing_until) {
    return [el('div.card.note', [
      el('b', t('The time to pay is up', '支付时间已到')),
      el('p', t('We are asking the provider whether you have paid, and keep your places meanwhile. Please do not pay again.', '正在向支付平台确认您是否已付款，期间仍为您保留所占的票。请勿重复支付。')),
      countdown(t('You will know within', '最迟还需'), order.closing_until)
    ]), refunds];
  }
  if (order.waits_for_bank) return [bankWait(order, take), refunds];
  if (order.change_due) return [unpaidChange(order, take), refunds];
  if (order.waitlist) return [refunds, !order.waitlist.in_line && methodChooser(order, take)];
  if (order.lapses_at) return el('p.card', t('Nothing to pay yet. This page updates by itself, so keep it open or come back in time.', '暂时无需付款。页面会自动更新，请保持打开或及时查询。'));
  return [refunds, order.status === 'held' && methodChooser(order, take)];
}
