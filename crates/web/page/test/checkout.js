// The pretend provider. Only a page in test mode has this.

/** @param {Order} order */
function testPayButton(order) {
  return button('primary', t('Pay', '支付'), function () {
    if (/#pay/.test(order.pay_url || '')) checkOut(order.order, /** @type {Payment} */ (order));
    else callOrder(order.order, '/confirm', { body: { method: 'test' } }, checkOut.bind(null, order.order));
  });
}

/** @param {string} payment */
function showCheckout(payment) {
  show(t('Test checkout', '模拟收银台'), form(el('p', t('This stands in for a payment provider.', '此页面模拟支付平台。')), t('Pretend to pay', '模拟支付'), function () {
    call('test/payments/' + encodeURIComponent(payment) + '/succeed', { body: {} }, function (reply) {
      // A hold that was paid in time has changed in nothing else, so it need not be asked for.
      if (latest && reply.status === 'paid' && latest.status === 'held' && Date.parse(latest.pay_by || '') > now()) {
        latest.status = 'paid';
        latest.tickets.forEach(function (ticket) {
          ticket.state = 'valid';
        });
      } else latest = undefined;
      location.replace(link(['order', session.payments[payment] || '']));
    });
  }));
}
