// Picks up where the file was left.

function start() {
  visit++;
  failures = 0;
  clearTimeout(timer);
  stamp();
  keep();
  notify();
  document.documentElement.lang = t('en', 'zh-CN');
  fill(byId('header'), [el('nav.row', [el('b.grow', sale.seller), button('link', t('中文', 'English'), function () {
    session.chinese = !session.chinese;
    start();
  })]), testMode && el('p.test', t('Test mode: no real money or tickets.', '测试模式：不扣款，票无效。'))]);
  fill(byId('footer'), [sale.support && el('p', t('Help: ', '客服：') + sale.support), button('link', t('Erase my details', '清除我的信息'), erase)]);
  if (saved.order) {
    showOrder(saved.order);
    lookAtOrder();
  } else if (saved.body) {
    showWaiting();
    awaitOpening();
  } else showForm();
}

recall();
addEventListener('online', function () {
  nextTimeCheck = 0;
  if (isCutOff && saved.body) start();
});
// They may have paid in another tab.
document.addEventListener('visibilitychange', function () {
  if (!document.hidden && saved.order && saved.order.status === 'held') lookAtOrder();
});
setInterval(tick, 1000);
start();
