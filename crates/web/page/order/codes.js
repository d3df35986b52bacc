// The tickets' QR codes, and giving a ticket a new one.

/** @param {Order} order @param {{tickets: IssuedTicket[]}} reply */
function showCodes(order, reply) {
  reply.tickets.forEach(function (issued) {
    var node = byId('code-' + issued.ticket);
    if (node) fill(node, [
      el('img', '', { src: issued.qr, width: 220, height: 220, alt: t('The QR code of ' + issued.name, issued.name + '的二维码') }),
      el('small', [t('Ticket ', '票号 '), issued.ticket, testMode && t(' · test only', ' · 仅供测试')]),
      el('small', t('Show this at the gate. It admits once, so do not share it.', '入场时出示，仅可使用一次，请勿外传。')),
      button('link', t('Replace this code', '更换二维码'), reissue.bind(null, order, issued))
    ]);
  });
}

/** @param {Order} order @param {IssuedTicket} issued */
function reissue(order, issued) {
  if (!confirm(t('Has somebody else got this code? The ticket gets a new one, and every copy of the old one stops working.', '二维码已泄露？更换后，旧二维码（含截图和打印件）立即失效。'))) return;
  callOrder(order.order, '/reissue', { body: { ticket: issued.ticket, issue: issued.issue } }, function (reply) {
    showCodes(order, reply);
    notify(el('p', t('The ticket has a new code. The old one no longer works.', '二维码已更换，旧码已失效。')), true);
  });
}
