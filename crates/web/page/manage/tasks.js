// What the views of a paid order have in common.

/** @param {string} number @param {string} name */
function showTask(number, name) {
  /** @type {Record<string, (order: Order) => void>} */
  var tasks = { refund: showRefund, change: showChange, receipts: showReceipts, erase: showErasure };
  callOrder(number, '', { failed: function (problem) {
    if (problem.undecided) return offerRetry(problem);
    // The order's own view deals with a secret that has changed.
    latest = undefined;
    location.replace(link(['order', number]));
  } }, function (/** @type {Order} */ order) {
    brand(session.shops[order.tickets[0].offer]);
    (has(Object.keys(tasks), name) ? tasks[name] : returnToOrder)(order);
  });
}

/** Going back then skips the task. @param {Order} order */
function returnToOrder(order) {
  latest = order;
  location.replace(link(['order', order.order]));
}

/** @param {Order} order */
function backToOrder(order) {
  return el('p.total.screen', el('a', t('Back to the order', '返回订单'), { href: link(['order', order.order]) }));
}

/** @param {Order} order */
function validTickets(order) {
  return order.tickets.filter(function (ticket) {
    return ticket.state === 'valid';
  });
}

/** @param {Ticket[]} tickets */
function ticketNumbers(tickets) {
  return tickets.map(function (ticket) {
    return ticket.ticket;
  });
}

/** Goods have no time: their `starts` is the end of the sale. @param {Ticket} ticket @param {Order} [order] */
function ticketLabel(ticket, order) {
  var trip = ticket.train ? [ticket.train, dateTime(ticket.departs)] : [order && order.delivery ? ticket.offer_name : dateTime(ticket.starts)];
  return el('span.grow', [el('b', ticket.name), el('small', trip.concat(ticket.class_name, ticket.seat || []).join(' · '))]);
}

/** Asks which tickets are meant, if there is more than one.
 * @param {Order} order @param {string} title @param {string} action @param {(tickets: Ticket[]) => void} then */
function pickTickets(order, title, action, then) {
  var valid = validTickets(order);
  if (!valid.length) return returnToOrder(order);
  // What comes next may be refused, and the buyer needs a way back from that.
  show(title, [valid.length > 1 && form(el('fieldset', [el('legend', order.delivery ? t('Which items?', '请选择商品') : t('Which tickets?', '请选择票')), valid.map(function (ticket) {
    return el('label.card.row', [el('input', '', { type: 'checkbox', id: ticket.ticket, checked: true }), ticketLabel(ticket, order), money(ticket.price, order.currency)]);
  })]), action, function () {
    var picked = valid.filter(function (ticket) {
      return byId(ticket.ticket).checked;
    });
    if (picked.length) then(picked);
    else notify(el('p', order.delivery ? t('Please tick at least one item.', '请至少选择一件商品。') : t('Please tick at least one ticket.', '请至少选择一张票。')));
  }), backToOrder(order)]);
  if (valid.length === 1) then(valid);
}

/** Sends what the buyer has agreed to. If it has become dearer, they are asked again.
 * @param {Order} order @param {string} path @param {object} body @param {(problem: Problem) => void} askAgain */
function agree(order, path, body, askAgain) {
  callOrder(order.order, path, { body: body, failed: function (problem) {
    if (problem.code === 'costs_more') askAgain(problem);
    else report(problem);
  } }, returnToOrder);
}

/** For a sum of which none is not "free". @param {string} amount @param {string} currency */
function moneyOrNothing(amount, currency) {
  return Number(amount) ? money(amount, currency) : el('b', t('Nothing', '无'));
}
