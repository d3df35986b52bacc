// Before a sale or its next round: the countdown, the offline form, and sending the form on time.

var DAY_MS = 864e5;

/** Makes `action` the view's next step, a moment after `time`, unless that is over a day away.
 * @param {string} time @param {() => void} action */
function at(time, action) {
  var wait = Date.parse(time) - now();
  clearTimeout(timer);
  if (wait < DAY_MS) timer = setTimeout(action, Math.max(wait, 0) + scatter(0));
  return wait < DAY_MS;
}

/** @param {string} time */
function opening(time) {
  return [el('b', notOnSale(time)), Date.parse(time) - now() < 4 * DAY_MS && countdown(t('Opens in', '距开售'), time)];
}

/** Whether all that the form waits for is the opening. */
function isEarly() {
  var offer = ordering.offer;
  return !offer.on_sale && !offer.called_off && Date.parse(offer.sale_opens || '') > now() && !offer.presale_opens && offer.door === 'open' && !has(offer.needs, 'quiz');
}

/** @param {string} opens */
function beforeSale(opens) {
  var offer = ordering.offer, trip = currentLink().slice(2);
  var wait = Date.parse(opens) - now();
  var action = /** @type {HTMLElement} */ (document.querySelector('form > .primary'));
  var isRelabelled = isEarly();
  var offline = '/offline' + (trip[0] ? between(trip[0], trip[1]) + '&' : '?') + 'offer=' + encodeURIComponent(offer.offer);
  var node = el('div.card.note', [
    opening(opens),
    el('p', t('You can fill in the form now. This tab keeps it, even if you reload.', '现在即可填写，刷新页面也不会丢失。')),
    el('p', el('a', t('Save a form that works offline', '下载离线订单'), { href: offline + '&language=' + t('en', 'zh') }))
  ]);
  if (wait < DAY_MS) {
    if (isRelabelled) fill(action, t('Order at the opening', '开售时自动提交'));
    setTimeout(function () {
      fill(node, el('b.paid', t('On sale now', '现已开售'), { role: 'status' }));
      if (isRelabelled) fill(action, t('Place order', '提交订单'));
    }, wait);
  }
  return node;
}

function saleNotes() {
  var offer = ordering.offer, kind = ordering.kind;
  var opens = !offer.called_off && Date.parse(offer.sale_opens || '') > now() && offer.sale_opens;
  var hasOpened = !offer.called_off && Date.parse(offer.sale_opens || '') > ordering.loadedAt;
  // Goods have no date but the end of their sale.
  if (offer.delivery && byId('when')) fill(byId('when'), t('On sale until ', '售卖截止：') + dateTime(offer.starts));
  return [
    opens ? beforeSale(opens) : !offer.on_sale && !hasOpened && el('p.card.note', notOnSale(null, offer.called_off)),
    offer.paused && el('p.card.note', t('The sale is paused. Orders are kept, and decided in turn when it goes on.', '销售已暂停。订单会保留，恢复后按顺序处理。')),
    offer.on_sale && kind.next_wave_at && (offer.delivery || !kind.available) && Date.parse(kind.next_wave_at) - now() < DAY_MS && el('div.card.note', countdown(t('Next round in', '距下一轮'), kind.next_wave_at))
  ];
}

/** The refusal has shown that the form is well filled in. @param {Problem} problem One that may say when to come back. */
function offerToSendLater(problem) {
  var time = problem.opens_at || problem.next_wave_at || '';
  function arm() {
    at(time, ordering.submit);
    notify([
      countdown(t('Your form is sent in', '距自动提交'), time),
      el('p', t('Keep this page open and the screen on.', '请保持页面打开、屏幕常亮。')),
      button('link', t('Do not send it', '取消自动提交'), function () {
        clearTimeout(timer);
        notify();
      })
    ], true);
  }
  if (!byId('ways') || !(Date.parse(time) - now() < DAY_MS)) return;
  // The page's clock may be a moment ahead, and then the form goes again.
  if (problem.opens_at && (isEarly() || Date.parse(time) <= now())) arm();
  else notify([el('p', explain(problem)), button('link', t('Send it for me then', '到时自动提交'), arm)]);
}
