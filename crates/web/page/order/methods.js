// The choice of how to pay.

/** @param {Order} order @param {(order: Order) => void} take Shows a newer order. */
function methodChooser(order, take) {
  var node = el('div');
  var offer = order.tickets[0].offer;
  var isPurchase = order.status !== 'paid';

  /** @param {string} method */
  function applies(method) {
    if (method === 'bank') return order.status === 'held' && !order.waits_for_bank;
    // An order in test mode has a button for that already.
    return method !== 'test' || !isPurchase || !!order.waits_for_bank;
  }
  /** @param {string} method */
  function choose(method) {
    if (method !== 'bank') return payBy(order, askForMethods, method);
    fill(node, [bankForm(order, take), button('link', t('Pay another way', '换一种方式支付'), list)]);
    byId('holder').focus();
  }
  function list() {
    var offered = session.methods[offer];
    var methods = suitableMethods(offered).filter(applies);
    var hasTestButton = has(offered, 'test') && !applies('test');
    var none = offered.some(applies) ? t('This cannot be paid on this device.', '无法在此设备上支付。') : t('Ask the seller how to pay.', '请联系售票方付款。');
    fill(node, (!hasTestButton || offered.some(applies)) && el('div.card', [
      methods.length ? el('b', hasTestButton ? t('Or pay with', '或选择支付方式') : t('Pay with', '选择支付方式')) : el('p', none),
      methods.map(methodButton.bind(null, choose)),
      isInWechat && /alipay/.test(offered.join()) && el('p', el('small', t('For Alipay, open this site in your browser and find your order there.', '如需使用支付宝，请在浏览器中打开本站并查询订单。'))),
      offered.some(applies) && el('p', el('small', t('To pay on another device, choose “Find my order” there, and give the order number and secret.', '也可在其他设备上点“查询订单”，凭订单号和订单密码支付。')))
    ]));
  }
  function askForMethods() {
    callOrder(order.order, '/choices', {}, function (/** @type {Choices} */ choices) {
      session.methods[offer] = choices.methods;
      save();
      list();
    });
  }

  if (session.methods[offer]) list();
  else askForMethods();
  return node;
}
