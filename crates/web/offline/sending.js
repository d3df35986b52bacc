// Waits for the sale by the server's clock, and sends the form until it is decided.

var failures = 0;
// By the device's clock.
var nextTimeCheck = 0;
// Whether the last request got no reply, so that a connection that comes back is worth trying at once.
var isCutOff = false;

/** Text without a secret needs no preflight. A reply to a view that has been left is dropped.
 * @param {string} path @param {{ body?: object, secret?: string }} options
 * @param {(reply: any, wait: number) => void} done @param {(problem: Problem) => void} failed */
function ask(path, options, done, failed) {
  var began = visit;
  var request = new XMLHttpRequest();
  request.open(options.body ? 'POST' : 'GET', sale.server + '/v1/' + path);
  request.timeout = 30000;
  if (options.secret) request.setRequestHeader('Authorization', 'Bearer ' + encodeURIComponent(options.secret));
  request.onloadend = function () {
    var reply;
    var status = request.status;
    var wait = Number(request.getResponseHeader('Retry-After'));
    if (began !== visit) return;
    try {
      reply = JSON.parse(request.responseText);
    } catch (_) {
      status = 0;
      reply = { code: 'no_reply' };
    }
    isCutOff = !request.status;
    if (status && status < 300) return done(reply, wait);
    reply.wait = wait;
    reply.undecided = !status || status === 429 || status >= 500;
    failed(reply);
  };
  request.send(options.body && JSON.stringify(options.body));
}

/** Never sooner than the server asked, later with each failure, and at random so that a crowd spreads out.
 * @param {() => void} action @param {number} [seconds] */
function retry(action, seconds) {
  var least = Math.max(seconds || 0, Math.min(30, Math.pow(2, failures++)));
  clearTimeout(timer);
  timer = setTimeout(action, least * (1000 + Math.random() * 500));
}

function msToOpening() {
  return Date.parse(saved.opens || '') - now();
}

function checkTime() {
  nextTimeCheck = Date.now() + 15000 + Math.random() * 15000;
  ask('time', {}, function (reply) {
    setClock(reply.now);
    nextTimeCheck = Date.now() + Math.max(6e5, msToOpening() / 2);
    keep();
    showWaiting();
  }, function () {
    // The device's clock has to do meanwhile.
  });
}

function awaitOpening() {
  var left = msToOpening();
  if (!(left > 0)) return sendForm();
  failures = 0;
  if (left > 2000 && Date.now() > nextTimeCheck) checkTime();
  timer = setTimeout(awaitOpening, Math.min(left, 1000));
}

function sendForm() {
  var body = /** @type {Form} */ (saved.body);
  body.issued_at = new Date(now()).toISOString();
  showWaiting();
  ask('orders', { body: body }, takeOrder, function (problem) {
    if (problem.code === 'form_reused') {
      saved.isEarlier = true;
      return lookAtOrder();
    }
    if (problem.code === 'form_expired' && problem.now) setClock(problem.now);
    else if (problem.code === 'unknown_method' && body.pay) body.pay = undefined;
    else if (problem.opens_at) {
      saved.opens = problem.opens_at;
      checkTime();
    } else if (problem.undecided) sayRetrying(problem);
    else return showRefusal(problem);
    keep();
    showWaiting();
    retry(awaitOpening, problem.wait);
  });
}

/** @param {Problem} problem */
function sayRetrying(problem) {
  notify(el('p', (isCutOff ? t('No connection.', '无法连接。') : cause(problem)) + t(' This page tries again by itself.', '页面会自动重试。')), true);
}

function showWaiting() {
  var isEarly = msToOpening() > 0;
  var opens = saved.opens || '';
  if (!saved.body || saved.order) return;
  show(isEarly ? t('Ready to send', '等待开售') : t('Sending…', '正在提交…'), [
    el('div.card', [
      occasion(),
      isEarly && [
        line(t('The sale opens', '开售时间'), el('span', dateTime(opens))),
        countdown(t('Time to go', '倒计时'), opens),
        el('small', [
          clockOffset ? t('By the seller’s clock. ', '已按售票方的时间校准。') : t('By this device’s clock, until it is online. ', '暂按本机时间，联网后自动校准。'),
          t('Keep this page open and in front. It sends your form by itself.', '请保持此页面在前台，届时会自动提交。')
        ])
      ]
    ]),
    keysCard(),
    button('link', t('Stop, and change the form', '停止并修改'), stopSending)
  ]);
}

function stopSending() {
  saved.body = undefined;
  start();
}

/** @param {Problem} problem */
function showRefusal(problem) {
  var code = problem.code;
  /** @type {Words} */
  var fields = { code: 'presale_code', discount: 'discount_code' };
  stopSending();
  problem.field = fields[code.split('_')[0]] || (problem.field === 'contact.name' ? 'attendees[0].name' : problem.field);
  if (/^consent|^pass|^quiz|_unverified$|^unknown/.test(code)) notify([
    el('p', /^consent/.test(code) ? t('The seller’s terms have changed since this form was saved.', '保存此表单之后，售票方更新了条款。') : t('This sale has changed, and a saved form cannot pass it.', '本场销售已有变化，离线表单无法提交。')),
    sideLink(t('Order on the main page', '前往网页下单'), onMainPage(['buy', offer.offer].concat(trip)))
  ]);
  else report(problem);
}

moreRefusals.push(function () {
  var wrong = t('This presale code is not valid.', '预售码无效。');
  return { code_required: t('This sale needs a presale code.', '需要预售码。'), code_invalid: wrong, code_used: wrong };
});
