// The ways to pay that work on this device. A live page has this inside, and in test mode it comes with order/.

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

/** @param {(method: string) => void} choose @param {string} method */
function methodButton(choose, method) {
  var needsOtherPhone = method === 'wechat' && (isPhone || isInWechat);
  return button('primary', methodName(method) + (needsOtherPhone ? t(' (scan with another phone)', '（用另一部手机扫码）') : ''), choose.bind(null, method));
}

/** @param {Order} order @param {() => void} listAgain @param {string} method */
function payBy(order, listAgain, method) {
  callOrder(order.order, '/confirm', { body: { method: method }, failed: function (problem) {
    if (problem.code === 'unknown_method') listAgain();
    report(problem);
  } }, function (/** @type {Payment} */ started) {
    if (method !== 'test') started.pay_url += '?language=' + t('en', 'zh');
    checkOut(order.order, started);
  });
}
