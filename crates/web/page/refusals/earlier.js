// A form whose id has made an order already, though no reply said so.

function openEarlierOrder() {
  if (session.sent) call('orders/' + session.sent.id, { secret: session.sent.secret, failed: giveUpEarlierOrder }, function (order) {
    // This runs after the router, which clears the notice.
    addEventListener('hashchange', function tell() {
      window.removeEventListener('hashchange', tell);
      notify(el('p', cause({ code: 'form_reused' })), true);
    });
    placed(order);
  });
}

/** Its secret has changed, so the next form needs an id of its own. Only the buyer sends that. @param {Problem} problem */
function giveUpEarlierOrder(problem) {
  if (problem.code !== 'unknown_order') return report(problem);
  session.sent = session.formId = undefined;
  save();
  if (byId('secret')) byId('secret').readOnly = false;
  notify([
    el('p', t('An earlier form of yours became an order, whose secret has changed since. This form was not ordered: send it again if you want another order.', '您之前提交的表单已生成订单，其密码已更改。本次未下单；如需再下一单，请重新提交。')),
    el('a', t('Find the earlier order', '查询之前的订单'), { href: '#find' })
  ]);
}
