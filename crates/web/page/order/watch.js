// Keeps an order up to date: by push where that works, and by polling where it does not.

/** It stays open through the checkout. @type {Push | undefined} */
var push;
var pushRestsUntil = 0;

function stopPush() {
  if (push) push.socket.close();
  push = undefined;
}

/** @param {Order} order */
function canChange(order) {
  return has(['queued', 'waiting', 'held', 'submitted', 'returned'], order.status) || order.identity === 'pending' || Number(order.refund_due) > 0 || !!order.change_due;
}

/** @param {string} number */
function startPush(number) {
  var access = session.orders[number];
  /** @type {WebSocket} */
  var socket;
  if (push || Date.now() < pushRestsUntil) return;
  try {
    socket = new WebSocket(location.protocol.replace('http', 'ws') + '//' + location.host + '/v1/orders/' + encodeURIComponent(access.id) + '/watch');
  } catch (_) {
    return;
  }
  /** @type {Push} */
  var own = push = { socket: socket, number: number, messages: 0, listener: function () {} };
  socket.onopen = function () {
    socket.send(JSON.stringify({ secret: access.secret }));
  };
  socket.onmessage = function (event) {
    var order = JSON.parse(event.data);
    // A problem is followed by the close.
    if (push !== own || !order.order) return;
    own.messages++;
    latest = order;
    own.listener();
  };
  socket.onclose = function () {
    if (push !== own) return;
    push = undefined;
    pushRestsUntil = Date.now() + scatter(30);
    own.listener();
  };
}

/** @param {Order} order */
function pollDelay(order) {
  var due = order.pay_by || order.draw && order.draw.closes || order.lapses_at || '';
  if (!push) return order.retry_after_ms || scatter(2);
  if (!push.messages) return scatter(4);
  // A socket can die without a word, so a change that is overdue is asked for.
  return Math.min(Math.max(Date.parse(due) - now() || 0, 0), 36e5) + scatter(15);
}

/** The secret that the tab knows no longer opens the order. Its link then leads to "Find my order". @param {string} number */
function findAgain(number) {
  delete session.orders[number];
  save();
  stopPush();
  latest = undefined;
  route();
  notify(el('p', t('This order’s secret has changed, or its personal data was erased. Enter the new secret to open it.', '此订单的密码已更改，或个人信息已删除。请用新密码查询。')), true);
}

/** Calls `render` with the order whenever it may have changed, until the view is left.
 * @param {string} number @param {(order: Order) => void} render @returns {(order: Order) => void} Takes a newer one. */
function watch(number, render) {
  var began = visit;
  function update() {
    if (began !== visit || !latest) return;
    render(latest);
    clearTimeout(timer);
    if (!canChange(latest)) return stopPush();
    startPush(number);
    if (push) push.listener = update;
    timer = setTimeout(poll, pollDelay(latest));
  }
  /** @param {Order} order */
  function take(order) {
    latest = order;
    update();
  }
  function poll() {
    var before = latest;
    callOrder(number, '', { quiet: !!latest, failed: function (problem) {
      clearTimeout(timer);
      if (problem.code === 'unknown_order') return findAgain(number);
      if (!before) fill(byId('view'), '');
      if (!problem.undecided) return report(problem);
      if (!before) return offerRetry(problem);
      timer = setTimeout(poll, scatter(problem.wait || 5));
    } }, function (order, wait) {
      order.retry_after_ms = order.retry_after_ms || wait * 1000;
      // What came meanwhile is at least as new, but may have been told to the view before this one.
      if (latest === before) latest = order;
      update();
    });
  }

  if (push && push.number !== number) stopPush();
  if (latest && latest.order === number) update();
  else {
    latest = undefined;
    poll();
  }
  // A phone that slept may have missed a push.
  onWake = poll;
  return take;
}
