// The script of the pay page, which works without it. It notices a change sooner than reloading
// would, and calls WeChat's bridge.

(function () {
  var data = document.body.dataset;
  var looks = 0;
  var pause = 0;

  function lookLater() {
    clearTimeout(pause);
    // Most buyers pay within two minutes, and a forgotten tab should cost little.
    pause = setTimeout(look, Number(data.seconds) * (looks++ < 60 ? 1000 : 8000));
  }
  function look() {
    var request = new XMLHttpRequest();
    var parts = location.pathname.split('/');
    request.open('POST', '/v1/payments/' + parts[2] + '/checkout');
    request.timeout = 30000;
    request.setRequestHeader('Content-Type', 'application/json');
    request.onloadend = function () {
      // Replacing keeps this page out of the history, from where it would lead forward again.
      if (request.status === 200 && JSON.parse(request.responseText).status !== data.watch) location.replace(location.pathname + location.search);
      else lookLater();
    };
    request.send(JSON.stringify({ token: parts[3] }));
  }
  function callBridge() {
    if (typeof WeixinJSBridge === 'undefined') return document.addEventListener('WeixinJSBridgeReady', callBridge);
    // Only the provider's word to the server counts, so the bridge's answer is not read.
    WeixinJSBridge.invoke('getBrandWCPayRequest', JSON.parse(data.jsapi || ''), look);
  }

  if (data.watch) {
    lookLater();
    document.addEventListener('visibilitychange', function () {
      if (!document.hidden) look();
    });
  }
  if (data.jsapi) {
    /** @type {HTMLElement} */ (document.getElementById('bridge')).onclick = callBridge;
    // A buyer who reloads or comes back is not asked again unasked.
    if (!history.state) callBridge();
    history.replaceState('asked', '');
  }
})();
