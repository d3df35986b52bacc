// Asks for an order's personal data to be erased.

/** Its secret no longer opens it, and the tab forgets it too. @param {string} number @param {string} title @param {string} text */
function showErased(number, title, text) {
  delete session.orders[number];
  save();
  show(title, [el('p.card', text), el('a', t('Back to the first page', '返回首页'), { href: '#' })]);
}

/** @param {Order} order */
function showErasure(order) {
  show(t('Erase my personal data', '删除我的个人信息'), [form([
    el('p', t('The names, documents, contact details and addresses on this order are erased for good, and you can no longer open it. Save any receipt that you need first.', '此订单上的姓名、证件、联系方式和地址将被永久删除，之后无法再查看订单。如需收据，请先保存。')),
    el('p', t('This cancels nothing. The erasure waits while a ticket can be used or money is on its way, and for about a day after ordering.', '此操作不会退票。如仍有可用的票或未结清的款项，或下单未满一天，将在此之后删除。'))
  ], t('Erase it', '确认删除'), function () {
    // First, since the reply may be lost.
    session.draft = {};
    session.identities = {};
    session.doors = {};
    session.photo = undefined;
    save();
    callOrder(order.order, '/erase', { body: {}, failed: function (problem) {
      if (problem.code !== 'unknown_order') return report(problem);
      showErased(order.order, t('This order no longer opens', '订单已无法查看'), t('Its personal data has been erased, unless its secret was changed meanwhile. This tab has forgotten it.', '其个人信息已删除，除非订单密码在此期间被更改。本页已不再保存此订单。'));
    } }, function (/** @type {{erasure: string}} */ reply) {
      order.erasure = reply.erasure;
      if (reply.erasure === 'done') showErased(order.order, t('Erased', '已删除'), t('Your personal data has been erased.', '您的个人信息已删除。'));
      else returnToOrder(order);
    });
  }), backToOrder(order)]);
}
