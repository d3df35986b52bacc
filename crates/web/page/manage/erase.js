// Asks for an order's personal data to be erased.

/** Its secret no longer opens it, and the tab forgets it too. @param {string} number */
function showErased(number) {
  delete session.orders[number];
  save();
  show(t('Erased', '已删除'), [el('p.card', t('Your personal data has been erased.', '您的个人信息已删除。')), el('a', t('Back to the first page', '返回首页'), { href: '#' })]);
}

/** @param {Order} order */
function showErasure(order) {
  show(t('Erase my personal data', '删除我的个人信息'), [form([
    el('p', t('The names, documents, contact details and addresses on this order are erased for good, and you can no longer open it. Save any receipt that you need first.', '此订单上的姓名、证件、联系方式和地址将被永久删除，之后无法再查看订单。如需收据，请先保存。')),
    el('p', t('This cancels nothing. The erasure waits while a ticket can be used or money is on its way, and for about a day after ordering.', '此操作不会退票。如仍有可用的票或未结清的款项，或下单未满一天，将在此之后删除。'))
  ], t('Erase it', '确认删除'), function () {
    callOrder(order.order, '/erase', { body: {} }, function (/** @type {{erasure: string}} */ reply) {
      session.draft = {};
      session.identities = {};
      session.doors = {};
      session.photo = undefined;
      save();
      order.erasure = reply.erasure;
      if (reply.erasure === 'done') showErased(order.order);
      else returnToOrder(order);
    });
  }), backToOrder(order)]);
}
