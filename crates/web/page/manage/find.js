// Finds an order that this tab does not know.

/** @param {string} secret @param {Order[]} orders */
function openFound(secret, orders) {
  orders.reverse().forEach(function (order) {
    remember(order, (session.orders[order.order] || { id: order.order }).id, secret);
  });
  go(orders.length > 1 ? ['orders'] : ['order', orders[0].order]);
}

/** @param {string} [number] */
function showFind(number) {
  var label = t('Find my order', '查询订单');
  if (number) session.draft.number = number;
  show(label, [
    el('h2', t('By order number', '按订单号')),
    form(el('div.grid', [field('number', t('Order number', '订单号'), { required: true }), secretField('key')]), label, function () {
      var secret = read('key');
      call('orders/' + encodeURIComponent(read('number')), { secret: secret }, function (order) {
        openFound(secret, [order]);
      });
    }),
    el('h2', t('By name and document', '按姓名和证件')),
    form(el('div.grid', [personFields('find', true), secretField('find.secret')]), label, function () {
      var secret = read('find.secret');
      call('orders/find', { secret: secret, body: readPerson('find'), failed: reportAbout('find') }, function (reply) {
        openFound(secret, reply.orders);
      });
    }),
    el('h2', t('Lost the secret?', '忘记订单密码？')),
    recoveryForm()
  ]);
}
