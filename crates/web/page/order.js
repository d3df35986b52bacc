// An order that has just been placed. The files in order/ take over from here.

/** The order that was last heard of. @type {Order | undefined} */
var latest;
/** What the view does when its tab comes back. @type {(() => void) | undefined} */
var onWake;

/** @param {Order} order @param {Ticket} ticket */
function ticketCard(order, ticket) {
  return el('article.card.is-' + ticket.state, [
    ticket.train ? datedTrip(ticket) : [el('b', ticket.offer_name), !order.delivery && el('small', dateTime(ticket.starts))],
    el('p.row', [
      el('span.grow', [el('b', ticket.name), ' ', loaded.order && stateTag(ticket, order), el('small', [ticket.class_name, !order.delivery && !order.application && ' · ' + fareNames()[ticket.fare]])]),
      ticket.seat && el('span.end', [el('small', t('Seat', '座位')), el('b', ticket.seat)]),
      money(ticket.price, order.currency)
    ]),
    loaded.news && ticketNotes(ticket, order.currency),
    el('div.code', '', { id: 'code-' + ticket.ticket })
  ]);
}

/** @param {string} number @param {Payment} started */
function checkOut(number, started) {
  session.payments[started.payment] = number;
  save();
  location.href = started.pay_url;
}

/** @param {Order} order @param {boolean} isPayable */
function sumCard(order, isPayable) {
  return el('div.card.screen', [
    isPayable && !order.application && order.pay_by && countdown(t('Time left to pay', '剩余支付时间'), order.pay_by),
    sumLine(t('Booking fee', '服务费'), order.booking_fee, order.currency),
    line(t('Total', '合计'), money(order.total, order.currency)),
    isPayable && testMode && testPayButton(order)
  ]);
}

/** @param {Order} order @param {string} look @param {string} label @param {OrderAction} name */
function actionButton(order, look, label, name) {
  return button(look, label, function () {
    withScript('order', function () {
      orderActions[name](order);
    });
  });
}

/** @param {Order} order */
function keyCard(order) {
  return el('div.card.keys', [
    line(t('Order number', '订单号'), el('span.key', order.order)),
    line(t('Secret', '订单密码'), el('span.key', session.orders[order.order].secret)),
    el('small', t('Keep both, or take a screenshot.', '请记下或截图保存。')),
    el('div.grid', [actionButton(order, 'choice', t('Copy', '复制'), 'copy'), actionButton(order, 'choice', t('Save', '保存'), 'save'), actionButton(order, 'choice', t('Print', '打印'), 'print')])
  ]);
}

/** @param {Order} order */
function cancelButton(order) {
  return actionButton(order, 'link', t('Cancel order', '取消订单'), 'cancel');
}

/** Whether the page can show all of an order by itself. @param {Order} order @param {string[]} [offered] The ways to pay. */
function isPlainHold(order, offered) {
  return order.status === 'held' && !!offered && !/"(waitlist|delivery|seats|discount|application|draw|identity)":/.test(JSON.stringify(order)) &&
    (testMode ? String(offered) === 'test' : !has(offered, 'bank') && suitableMethods(offered).length > 0);
}

/** @param {string} number */
function showOrder(number) {
  var order = !loaded.order && latest && latest.order === number && latest;
  var offer = order ? order.tickets[0].offer : '';
  /** @param {boolean} isShown */
  function follow(isShown) {
    onWake = undefined;
    clearTimeout(timer);
    withScript('order', function () {
      followOrder(number, isShown);
    });
  }
  fill(byId('view'), t('Loading…', '加载中…'));
  if (!order || !isPlainHold(order, session.methods[offer])) return follow(false);
  brand(session.shops[offer]);
  show(t('Held for you', '待支付'), [
    sumCard(order, true),
    keyCard(order),
    !testMode && el('div.card', [el('b', t('Pay with', '选择支付方式')), suitableMethods(session.methods[offer]).map(methodButton.bind(null, payBy.bind(null, order, function () {
      delete session.methods[offer];
      follow(false);
    })))]),
    order.tickets.map(ticketCard.bind(null, order)),
    cancelButton(order)
  ], 'held');
  // A buyer who pays at once needs no news of the order.
  onWake = follow.bind(null, true);
  timer = setTimeout(onWake, 10000);
}
