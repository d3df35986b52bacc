// An order, and the test checkout.

/** @param {Ticket} ticket */
function ticketTrip(ticket) {
  return ticket.train ? [el('p', day(ticket.departs, 'numeric')), tripLine(ticket)] : [el('b', ticket.offer_name), el('small', dateTime(ticket.starts))];
}

/** @param {string} currency @param {Ticket} ticket */
function ticketCard(currency, ticket) {
  /** @type {Words} */
  var states = { held: t('Unpaid', '待支付'), valid: t('Valid', '有效'), released: t('Not valid', '已失效'), refunded: t('Refunded', '已退票'), changed: t('Changed', '已改签'), called_off: t('Called off', '已取消') };
  return el('article.card.is-' + ticket.state, [
    ticketTrip(ticket),
    el('p.row', [
      el('span.grow', [el('b', ticket.name), ' ', states[ticket.state] && el('span.tag', states[ticket.state]), el('small', ticket.class_name + ' · ' + fareNames()[ticket.fare])]),
      ticket.seat && el('span.end', [el('small', t('Seat', '座位')), el('b', ticket.seat)]),
      money(ticket.price, currency)
    ]),
    loaded.booking && ticketNotes(ticket, currency)
  ]);
}

/** @param {string} number @param {Payment} started */
function checkOut(number, started) {
  session.payments[started.payment] = number;
  save();
  location.href = started.pay_url;
}

/** @param {string} number */
function showOrder(number) {
  var shown = '';
  var take = follow(number, render);

  /** @param {Order} order */
  function pretendToPay(order) {
    if (/#pay/.test(order.pay_url || '')) checkOut(number, /** @type {Payment} */ (order));
    else callOrder(number, '/confirm', { body: { method: 'test' } }, checkOut.bind(null, number));
  }
  function cancel() {
    if (confirm(t('Cancel this order? This cannot be undone.', '确定取消订单吗？取消后无法恢复。'))) callOrder(number, '/cancel', { body: { fee: '0' } }, take);
  }
  /** @param {string} name @param {string} label */
  function task(name, label) {
    return button('choice', label, go.bind(null, ['order', number, name]));
  }
  /** @param {Order} order @returns {void} */
  function render(order) {
    var status = order.status;
    var held = status === 'held';
    var undecided = status === 'queued' || status === 'waiting';
    var news = el('div', '', { role: 'status' });
    var drawn = el('div');
    var paying = el('div');
    var currency = order.currency;
    var isDue = held || !!order.waitlist && !order.waitlist.in_line;
    var applied = order.application;
    var isPayable = isDue && !order.closing_until && !order.waits_for_bank;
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
    /** @param {Content} content */
    function tell(content) {
      if (content) fill(news, el('div.card.note', content));
    }
    /** @type {Script | false} */
    var needed = applied ? 'exam' : /"(waitlist|delivery|seats|notice|discount)":/.test(text) && 'booking';
    if (needed && !loaded[needed]) return withScript(needed, function () {
      if (latest) render(latest);
    });
    // Drawing it again would move the focus.
    if (shown === text) return;
    shown = text;
    show(applied && applicationTitle(order) || titles[status] || status, [
      news,
      needed && (applied ? applicationNews(order, applied) : bookingNews(order)),
      status !== 'refused' && el('div.card', [
        isPayable && !applied && order.pay_by && countdown(t('Time left to pay', '剩余支付时间'), order.pay_by),
        sumLine(t('Booking fee', '服务费'), order.booking_fee, currency),
        line(t('Total', '合计'), money(order.total, currency)),
        isPayable && testMode && button('primary', t('Pay', '支付'), pretendToPay.bind(null, order))
      ]),
      !isPayable && paying,
      el('div.card', [
        line(t('Order number', '订单号'), el('span.key', order.order)),
        line(t('Secret', '订单密码'), el('span.key', session.orders[number].secret)),
        el('small', t('Keep both, or take a screenshot.', '请记下或截图保存。'))
      ]),
      // The secret comes first, since a provider may send the buyer back to another browser.
      isPayable && paying,
      order.tickets.map(ticketCard.bind(null, currency)),
      drawn,
      el('div.grid', [
        status === 'paid' && [!applied && !order.delivery && task('change', t('Change', '改签')), task('refund', t('Refund', '退票'))],
        /valid|refunded|changed|called_off/.test(order.tickets[0].state) && task('receipts', t('Receipt', '收据/发票'))
      ]),
      (held || undecided || applied && applied.deadline) && button('link', t('Cancel order', '取消订单'), cancel)
    ], status);
    // Where there is only the test method, a purchase needs no other script.
    var isPlain = held ? isPayable && String(session.methods[order.tickets[0].offer]) === 'test' : !undecided && !order.change_due;
    if (!isPlain || order.refunds || order.fees && order.fees !== order.booking_fee) withScript('pay', function () {
      if (undecided && !news.firstChild && !order.waitlist) tell(standing(order));
      fill(paying, moneyParts(order, take));
    });
    // These scripts are never shed, and paying waits for no other.
    if (order.code || order.draw || order.identity) withScript('rush', function () {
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
      if (latest && push && reply.status === 'paid' && latest.status === 'held') {
        latest.status = 'paid';
        latest.tickets.forEach(function (ticket) {
          ticket.state = 'valid';
        });
      } else if (!latest || !push || latest.status !== 'paid' || latest.change_due) latest = undefined;
      location.replace(link(['order', session.payments[payment] || '']));
    });
  }));
}
