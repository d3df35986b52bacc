// An order in any state, kept up to date.

/** @param {Ticket} ticket @param {Order} order */
function stateTag(ticket, order) {
  /** @type {Words} */
  var states = { held: t('Unpaid', '待支付'), valid: t('Valid', '有效'), released: t('Not valid', '已失效'), refunded: t('Refunded', order.delivery ? '已退款' : '已退票'), changed: t('Changed', '已改签'), called_off: t('Called off', '已取消') };
  return states[ticket.state] && el('span.tag', states[ticket.state]);
}

/** @param {Order} order */
function orderTitle(order) {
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
  return order.application && applicationTitle(order) || titles[order.status] || order.status;
}

/** @param {Order} order */
function identityNews(order) {
  return order.identity === 'pending' && has(['held', 'paid'], order.status) &&
    t('Names and documents are being checked. A mismatch cancels the order, and any money is returned.', '正在核验身份，不符将取消订单并退款。');
}

/** @param {Order} order */
function orderTasks(order) {
  var status = order.status, applied = order.application;
  var isLive = has(['queued', 'waiting', 'held'], status) || applied && applied.deadline;
  /** @param {string} look @param {string} name @param {string} label */
  function task(look, name, label) {
    return button(look, label, go.bind(null, ['order', order.order, name]));
  }
  return [
    el('div.grid', [
      status === 'paid' && [!applied && !order.delivery && task('choice', 'change', t('Change', '改签')), task('choice', 'refund', t('Refund', order.delivery ? '退款' : '退票'))],
      /valid|refunded|changed|called_off/.test(order.tickets[0].state) && task('choice', 'receipts', t('Receipt', '收据/发票'))
    ]),
    isLive ? cancelButton(order) : !order.erasure && task('link', 'erase', t('Erase my personal data', '删除我的个人信息'))
  ];
}

/** @param {Order | undefined} order */
function fingerprint(order) {
  return JSON.stringify(order, function (name, value) {
    return name === 'retry_after_ms' ? undefined : value;
  });
}

/** @param {string} number @param {boolean} isShown Whether the latest is on the screen already. */
function followOrder(number, isShown) {
  var shown = isShown ? fingerprint(latest) : '';
  // The first order may be drawn before `watch` returns.
  var take = watch(number, render);

  /** @param {Order} order @returns {void} */
  function render(order) {
    var status = order.status, applied = order.application;
    var text = fingerprint(order);
    var hasNews = /"(waitlist|delivery|seats|notice|discount|application)":/.test(text);
    if (hasNews && !loaded.news) return withScript('news', function () {
      if (latest) render(latest);
    });
    // Drawing it again would move the focus.
    if (shown === text) return;
    shown = text;

    var news = el('div', '', { role: 'status' });
    var drawn = el('div');
    var isDue = status === 'held' || !!order.waitlist && !order.waitlist.in_line;
    var isPayable = isDue && !order.closing_until && !order.waits_for_bank;
    var hasCodes = status === 'paid' && !applied && !order.delivery;
    var tickets = order.tickets.map(ticketCard.bind(null, order));
    var paying = el('div.screen', moneyParts(order, function (newer) {
      take(newer);
    }));
    /** @param {Content} content */
    function tell(content) {
      if (content) fill(news, el('div.card.note', content));
    }
    brand(session.shops[order.tickets[0].offer]);
    show(orderTitle(order), [
      news,
      order.erasure && el('p.card.note.screen', t('Your personal data will be erased once this order no longer needs it.', '已收到申请，个人信息将在订单不再需要时删除。')),
      hasNews && (applied ? applicationNews(order, applied) : bookingNews(order)),
      hasCodes && [paying, tickets, actionButton(order, 'primary', t('Print the tickets', '打印电子票'), 'printTickets'), el('p.total')],
      status !== 'refused' && sumCard(order, isPayable),
      // The secret comes before the ways to pay, since a provider may send the buyer back to another browser.
      hasCodes ? keyCard(order) : [isPayable ? [keyCard(order), paying] : [paying, keyCard(order)], tickets],
      drawn,
      orderTasks(order)
    ], status);
    if (hasCodes) callOrder(number, '/tickets', {}, showCodes.bind(null, order));
    if (has(['queued', 'waiting'], status) && !order.waitlist) tell(standing(order));
    // These scripts are never shed, and paying waits for no other.
    if (order.code || order.draw || order.identity) withScripts([!!order.draw && 'draw', !!order.code && 'refusals'], function () {
      tell(order.code ? cause({ code: order.code }) : order.draw && drawNews(order) || identityNews(order));
      if (order.draw) showEntry(drawn, order);
    });
  }
}
