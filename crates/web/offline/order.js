// The order that the form has made, and the way to pay for it.

function keysCard() {
  var number = saved.order && saved.order.order;
  return el('div.card', [
    number && line(t('Order number', '订单号'), el('span.key', number)),
    line(t('Secret', '订单密码'), el('span.key', saved.secret)),
    el('small', t('Write it down, or take a screenshot. It opens your order.', '请记下或截图保存，查询订单时需要。'))
  ]);
}

/** @param {Order} order @param {number} [wait] */
function takeOrder(order, wait) {
  saved.order = order;
  failures = 0;
  keep();
  notify();
  showOrder(order);
  if (order.status === 'queued' || order.status === 'waiting') retry(lookAtOrder, wait || 2);
}

function lookAtOrder() {
  ask('orders/' + saved.formId, { secret: saved.secret }, takeOrder, function (problem) {
    if (!problem.undecided) return report(problem);
    sayRetrying(problem);
    retry(lookAtOrder, problem.wait);
  });
}

/** A form that was decided at once has started its payment already. @param {Order} order */
function payButton(order) {
  var method = saved.body && saved.body.pay;
  if (order.pay_url && method !== 'test') return el('a.primary', t('Pay', '去支付'), { href: sale.server + order.pay_url, target: '_blank' });
  if (order.payment) return button('primary', t('Pretend to pay', '模拟支付'), function () {
    ask('test/payments/' + order.payment + '/succeed', { body: {} }, function (reply) {
      order.status = reply.status;
      takeOrder(order);
    }, report);
  });
  return method && button('primary', t('Go on to pay', '开始支付'), function () {
    ask('orders/' + saved.formId + '/confirm', { body: { method: method }, secret: saved.secret }, lookAtOrder, report);
  });
}

/** A countdown by an unchecked clock could promise time that is not there. @param {string} time */
function deadline(time) {
  return clockOffset ? countdown(t('Time left to pay', '剩余支付时间'), time) : line(t('Pay by', '支付截止'), el('b.held', dateTime(time)));
}

/** @param {Order} order */
function showOrder(order) {
  var status = order.status;
  /** @type {Words} */
  var titles = {
    queued: order.draw ? t('In the draw', '等待抽签') : t('In the queue', '排队中'),
    waiting: t('On the waiting list', '候补中'),
    held: t('Held for you', '待支付'),
    paid: t('Paid', '已支付'),
    expired: t('Expired', '已过期'),
    cancelled: t('Cancelled', '已取消')
  };
  show(titles[status] || t('No tickets', '未能购票'), [
    saved.isEarlier && el('p.card.note', cause({ code: 'form_reused' })),
    status === 'refused' && order.code && el('p.card.note', cause({ code: order.code })),
    el('div.card', [
      occasion(),
      order.tickets.map(function (ticket) {
        return ticket.name && line(ticket.name, el('span', [ticket.class_name, ticket.seat && ' · ' + ticket.seat]));
      }),
      line(t('Total', '合计'), money(order.total, order.currency)),
      status === 'held' && [order.pay_by && deadline(order.pay_by), payButton(order)]
    ]),
    keysCard(),
    order.order && el('p', sideLink(t('Tickets, refunds and other ways to pay', '查看电子票、退票或换一种方式支付'), onMainPage(['order', order.order]))),
    /refused|expired|cancelled/.test(status) && button('link', t('Order again', '重新下单'), function () {
      saved = {};
      start();
    })
  ], status);
}
