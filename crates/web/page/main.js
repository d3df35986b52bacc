// Picks the view from the address, and starts the page.

/** @param {string[]} parts */
function link(parts) {
  return '#' + parts.map(encodeURIComponent).join('/');
}

/** @param {string[]} parts */
function go(parts) {
  if (location.hash === link(parts)) route();
  else location.hash = link(parts);
}

function currentLink() {
  try {
    return location.hash.slice(1).split('/').map(decodeURIComponent);
  } catch (_) {
    return [];
  }
}

/** The header and the footer. @param {Shop} [shop] By default the server's only one. */
function brand(shop) {
  /** @type {Partial<Shop>} */
  var own = shop || listings && !listings.shops[1] && listings.shops[0] || {};
  fill(byId('header'), [el('nav.row', [
    el('a.row.grow', [picture('', own.logo), el('b.grow', own.name || 'onsale')], { href: '#' }),
    el('a', t('Find my order', '查询订单'), { href: '#find' }),
    button('link', t('中文', 'English'), function () {
      session.chinese = !session.chinese;
      save();
      route();
    })
  ]), testMode && el('p.test', t('Test mode: no real money or tickets.', '测试模式：不扣款，票无效。'))]);
  fill(byId('footer'), [own.support && el('small', t('Help: ', '客服：') + own.support), shopLinks(own)]);
}

/** @param {Partial<Shop>} shop */
function shopLinks(shop) {
  return [sideLink(t('Terms of sale', '购买条款'), shop.terms), ' ', sideLink(t('Privacy notice', '隐私声明'), shop.privacy)];
}

function route() {
  var parts = currentLink();
  var view = parts[0], id = parts[1], trip = parts.slice(2);
  visit++;
  onWake = undefined;
  clearTimeout(timer);
  setPosting(false);
  notify();
  fill(byId('view'), '');
  if (view !== 'order' && view !== 'pay') {
    if (loaded.order) stopPush();
    latest = undefined;
  }
  document.documentElement.lang = t('en', 'zh-CN');
  brand();
  if (view === 'buy') return openForm(id, trip);
  if (view === 'door' || view === 'owner') withScript('rush', function () {
    (view === 'door' ? showDoor : showOwner)(id, trip);
  });
  else if (view === 'order' && session.orders[id] && !trip[0]) showOrder(id);
  else if (view === 'order' || view === 'find') withScript('manage', function () {
    if (session.orders[id]) showTask(id, trip[0]);
    else showFind(id);
  });
  else if (view === 'exam') withScript('exam', function () {
    openExam(id, trip[0], trip[1]);
  });
  else if (view === 'pay' && testMode) showCheckout(id);
  else return showHome(parts.slice(1));
  // A form gets the time with its offer.
  if (!clockOffset) call('time', { quiet: true }, function (reply) {
    setClock(reply.now);
    tick();
  });
}

restore();
addEventListener('hashchange', route);
document.addEventListener('visibilitychange', function () {
  if (onWake && !document.hidden) onWake();
});
setInterval(tick, 1000);
route();
recoverOrder();
