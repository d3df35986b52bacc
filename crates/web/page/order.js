// An order, and the test checkout.

/** @param {Ticket} ticket @param {string} currency */
function ticketCard(ticket, currency) {
  return el('article.card', [
    ticket.train ? [el('p', day(ticket.departs, 'numeric')), tripLine(ticket)] : [el('b', ticket.offer_name), el('small', dateTime(ticket.starts))],
    el('p.row', [
      el('span.grow', [el('b', ticket.name), el('small', ticket.class_name + ' · ' + fareNames()[ticket.fare])]),
      ticket.seat && el('span.end', [el('small', t('Seat', '座位')), el('b', ticket.seat)]),
      money(ticket.price, currency)
    ])
  ]);
}

/** Where an order stands that has no tickets yet. @param {Order} order */
function standing(order) {
  return [
    !!order.place && line(t('Your place in line', '当前排位'), el('b.big', String(order.place))),
    el('p', t('Your order is kept, and decided in turn. It holds no tickets yet.', '订单会保留，按顺序处理，目前尚未占票。')),
    order.lapses_at && el('small', t('It waits until ', '最迟等待至：') + dateTime(order.lapses_at))
  ];
}

/** @param {string} number */
function showOrder(number) {
  var access = session.orders[number];
  var path = 'orders/' + encodeURIComponent(access.id);
  var shown = '';
  var take = follow(number, render);

  /** @param {Payment} started */
  function checkOut(started) {
    session.payments[started.payment] = number;
    save();
    location.href = started.pay_url;
  }
  /** @param {Order} order */
  function pay(order) {
    if (order.pay_url) checkOut(/** @type {Payment} */ (order));
    else call(path + '/confirm', { secret: access.secret, body: { method: payMethod } }, checkOut);
  }
  function cancel() {
    if (confirm(t('Cancel this order? This cannot be undone.', '确定取消订单吗？取消后无法恢复。'))) call(path + '/cancel', { secret: access.secret, body: {} }, take);
  }
  /** @param {Order} order */
  function render(order) {
    var status = order.status;
    var held = status === 'held';
    var undecided = status === 'queued' || status === 'waiting';
    var news = el('div', '', { role: 'status' });
    var drawn = el('div');
    var text = JSON.stringify(order, function (name, value) {
      return name === 'retry_after_ms' ? undefined : value;
    });
    /** @type {Words} */
    var titles = {
      queued: order.draw ? t('In the draw', '等待抽签') : t('In the queue', '排队中'),
      waiting: t('On the waiting list', '候补中'),
      refused: t('No tickets', '未能购票'),
      held: t('Held for you', '待支付'),
      paid: t('Paid', '已支付'),
      expired: t('Expired', '已过期'),
      cancelled: t('Cancelled', '已取消')
    };
    /** @param {string} label @param {string} amount */
    function sum(label, amount) {
      return Number(amount) > 0 && line(label, money(amount, order.currency));
    }
    /** @param {Content} content */
    function tell(content) {
      if (content) fill(news, el('div.card.note', content));
    }
    // Drawing it again would move the focus.
    if (shown === text) return;
    shown = text;
    show(titles[status] || status, [
      news,
      status !== 'refused' && el('div.card', [
        held && order.pay_by && countdown(t('Time left to pay', '剩余支付时间'), order.pay_by),
        line(t('Total', '合计'), money(order.total, order.currency)),
        sum(t('Refund on its way', '退款中'), order.refund_due),
        sum(t('Refunded', '已退款'), order.refunded),
        undecided && el('small', t('Nothing to pay yet. This page updates by itself. No message is sent, so keep it open or come back in time.', '暂时无需付款。页面会自动更新，不另行通知，请保持打开或及时查询。')),
        order.flags.length > 0 && el('small', t('A payment came late, twice or in the wrong amount. Money that buys no ticket is returned.', '有付款逾期、重复或金额不符，未出票的款项将退回。')),
        held && (payMethod ? button('primary', t('Pay', '支付'), pay.bind(null, order)) : el('small', t('Ask the seller how to pay.', '请联系售票方付款。')))
      ]),
      el('div.card', [
        line(t('Order number', '订单号'), el('span.key', order.order)),
        line(t('Secret', '订单密码'), el('span.key', access.secret)),
        el('small', t('Keep both, or take a screenshot.', '请记下或截图保存。'))
      ]),
      order.tickets.map(function (ticket) {
        return ticketCard(ticket, order.currency);
      }),
      drawn,
      (held || undecided || status === 'paid') && button('link', status === 'paid' ? t('Cancel and refund', '退票') : t('Cancel order', '取消订单'), cancel)
    ], status);
    if (undecided) tell(standing(order));
    // The second script is never shed, and paying does not wait for it.
    if (order.code || order.draw || order.identity) withRush(function () {
      tell(order.code ? cause({ code: order.code }) : drawNews(order) || identityNews(order));
      if (order.draw) showEntry(drawn, order);
    });
  }
}

/** @param {string} payment */
function showCheckout(payment) {
  show(t('Test checkout', '模拟收银台'), form(el('p', t('This stands in for a payment provider.', '此页面模拟支付平台。')), t('Pretend to pay', '模拟支付'), function () {
    call('test/payments/' + encodeURIComponent(payment) + '/succeed', { body: {} }, function (reply) {
      // A hold that was paid in time has changed in nothing else, so it need not be asked for.
      if (latest && push && reply.status === 'paid' && has(['held', 'paid'], latest.status)) latest.status = 'paid';
      else latest = undefined;
      location.replace(link(['order', session.payments[payment] || '']));
    });
  }));
}
