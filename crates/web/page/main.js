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

function route() {
  var parts = currentLink();
  var view = parts[0], id = parts[1], trip = parts.slice(2);
  visit++;
  clearTimeout(timer);
  setPosting(false);
  notify();
  fill(byId('view'), '');
  if (view !== 'order' && view !== 'pay') {
    stopPush();
    latest = undefined;
  }
  document.documentElement.lang = t('en', 'zh-CN');
  fill(byId('header'), [el('nav.row', [
    el('a.grow', el('b', 'onsale'), { href: '#' }),
    el('a', t('Find my order', '查询订单'), { href: '#find' }),
    button('link', t('中文', 'English'), function () {
      session.chinese = !session.chinese;
      save();
      route();
    })
  ]), testMode && el('p.test', t('Test mode: no real money or tickets.', '测试模式：不扣款，票无效。'))]);
  if (view === 'buy') openForm(id, trip);
  else if (view === 'door' || view === 'owner') withScript('rush', function () {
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
  else return openHome(parts.slice(1));
  // The first view gets the time with its listings.
  if (!clockOffset) call('time', { quiet: true }, function (reply) {
    setClock(reply.now);
    tick();
  });
}

restore();
addEventListener('hashchange', route);
document.addEventListener('visibilitychange', function () {
  if (!document.hidden) onWake();
});
setInterval(tick, 1000);
route();
recoverOrder(true);
