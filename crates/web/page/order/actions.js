// What the buttons of an order do.

/** The address has no secret in it, so it is safe in a browser's history. @param {Order} order */
function keepsake(order) {
  var known = session.orders[order.order];
  return [
    known.title,
    t('Order number: ', '订单号：') + order.order,
    t('Secret: ', '订单密码：') + known.secret,
    location.protocol + '//' + location.host + '/' + link(['order', order.order])
  ].join('\r\n');
}

/** Does something that a node must be in the page for. @param {HTMLElement} node @param {() => void} use */
function withNode(node, use) {
  var focused = /** @type {HTMLElement} */ (document.activeElement);
  byId('view').appendChild(node);
  use();
  byId('view').removeChild(node);
  focused.focus();
}

/** Paper has either the tickets or the secret, since tickets are handed on. @param {string} part */
function printOnly(part) {
  document.documentElement.className = part;
  print();
}

addEventListener('afterprint', function () {
  document.documentElement.className = '';
});

/** @type {Record<OrderAction, (order: Order) => void>} */
var orderActions = {
  cancel: function (order) {
    if (confirm(t('Cancel this order? This cannot be undone.', '确定取消订单吗？取消后无法恢复。'))) callOrder(order.order, '/cancel', { body: { fee: '0' } }, function (cancelled) {
      latest = cancelled;
      route();
    });
  },
  copy: function (order) {
    var text = /** @type {HTMLTextAreaElement} */ (el('textarea.unseen', keepsake(order), { readonly: true }));
    withNode(text, function () {
      text.select();
      // The newer clipboard is missing from old WebViews, and from pages without TLS.
      var isCopied = document.execCommand('copy');
      notify(el('p', isCopied ? t('The order number and secret are copied.', '已复制订单号和订单密码。') : t('Copying did not work. Please take a screenshot.', '复制失败，请截图保存。')), isCopied);
    });
  },
  save: function (order) {
    var file = el('a', '', { download: 'order-' + order.order + '.txt', href: 'data:text/plain;charset=utf-8,' + encodeURIComponent('\ufeff' + keepsake(order)) });
    withNode(file, file.click.bind(file));
  },
  print: printOnly.bind(null, 'only-keys'),
  printTickets: printOnly.bind(null, '')
};
