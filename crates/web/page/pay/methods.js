// The ways to pay that work on this device.

var isInWechat = /MicroMessenger/i.test(navigator.userAgent);
var isPhone = /Mobi|Android/i.test(navigator.userAgent);

/** One method of each provider: the best for this device among those that are offered.
 * @param {string[]} offered */
function suitableMethods(offered) {
  // WeChat's browser opens neither Alipay nor WeChat's own H5 checkout.
  var wechat = isInWechat ? ['wechat_jsapi', 'wechat'] : isPhone ? ['wechat_h5', 'wechat'] : ['wechat'];
  var alipay = isInWechat ? [] : isPhone ? ['alipay_mobile', 'alipay'] : ['alipay', 'alipay_mobile'];
  return [alipay, wechat, ['stripe'], ['shop'], ['bank'], ['test']].map(function (ranked) {
    return ranked.filter(has.bind(null, offered))[0];
  }).filter(Boolean);
}

/** @param {string} method */
function methodName(method) {
  /** @type {Words} */
  var names = {
    alipay: t('Alipay', '支付宝'),
    wechat: t('WeChat Pay', '微信支付'),
    stripe: t('Card (Stripe)', '银行卡（Stripe）'),
    shop: t('The shop’s checkout', '商城收银台'),
    bank: t('Bank debit', '银行代扣'),
    cash: t('Cash', '现金'),
    test: t('Test payment', '测试支付')
  };
  return names[method.split('_')[0]] || method;
}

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
  function pay(method) {
    callOrder(order.order, '/confirm', { body: { method: method }, failed: function (problem) {
      report(problem);
      if (problem.code === 'unknown_method') askForMethods();
    } }, function (/** @type {Payment} */ started) {
      if (method !== 'test') started.pay_url += '?language=' + t('en', 'zh');
      checkOut(order.order, started);
    });
  }
  /** @param {string} method */
  function choose(method) {
    if (method !== 'bank') return pay(method);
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
      methods.map(function (method) {
        var needsOtherPhone = method === 'wechat' && (isPhone || isInWechat);
        return button('primary', methodName(method) + (needsOtherPhone ? t(' (scan with another phone)', '（用另一部手机扫码）') : ''), choose.bind(null, method));
      }),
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
