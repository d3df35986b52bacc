// Refunds tickets, once the buyer has seen the fee.

/** @param {Order} order */
function showRefund(order) {
  pickTickets(order, order.delivery ? t('Refund items', '退款') : t('Refund tickets', '退票'), t('Show the fee', '查看手续费'), quoteRefund.bind(null, order));
}

/** @param {Order} order @param {Ticket[]} tickets @param {Problem} [problem] Why they are asked again. */
function quoteRefund(order, tickets, problem) {
  var numbers = ticketNumbers(tickets);
  var began = visit;
  var refund = order.delivery ? '退款' : '退票';
  callOrder(order.order, '/cancel/quote', { body: { tickets: numbers } }, function (/** @type {RefundQuote} */ quote) {
    if (began !== visit) return;
    show(t('Confirm the refund', '确认' + refund), [form([
      tickets.map(function (ticket) {
        return el('p.row', [ticketLabel(ticket, order), money(ticket.price, quote.currency)]);
      }),
      el('div.total', [
        line(t('Refund fee', refund + '手续费'), moneyOrNothing(quote.fee, quote.currency)),
        line(t('You get back', '应退金额'), moneyOrNothing(quote.refund, quote.currency))
      ]),
      order.booking_fee && el('small', t('The booking fee is not refunded.', '服务费不退。')),
      el('small', t('The money goes back the way it came. This cannot be undone.', '款项将原路退回。' + refund + '后无法恢复。'))
    ], t('Agree and refund', '同意并' + refund), function () {
      agree(order, '/cancel', { tickets: numbers, fee: quote.fee }, quoteRefund.bind(null, order, tickets));
    }), backToOrder(order)]);
    if (problem) report(problem);
  });
}
