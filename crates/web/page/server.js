// Calls to the server, which wait out a rush.

var longestWaitSeconds = 60;
var posting = false;
/** The scripts that come on demand. Each ends by marking itself here. @type {Record<string, boolean>} */
var loaded = {};
/** Who waits for each that is on its way. @type {Record<string, (() => void)[]>} */
var wanted = {};

/** @param {boolean} busy */
function setPosting(busy) {
  posting = busy;
  document.body.className = busy ? 'busy' : '';
}

/** At random, so that a crowd does not come back all at once. @param {number} seconds */
function scatter(seconds) {
  return (seconds + Math.random() * Math.max(1, seconds / 4)) * 1000;
}

/** @param {Problem} problem */
function offerRetry(problem) {
  notify([el('p', explain(problem)), button('link', t('Try again', '重试'), route)]);
}

/** A request with a body is a POST, and the buyer makes only one at a time.
 * @param {string} path Below /v1/. @param {Call} options @param {(reply: any, wait: number) => void} done */
function call(path, options, done) {
  var began = visit;
  var isAction = options.body && !options.quiet;
  var file = options.body instanceof Blob && options.body;
  var silences = 0;
  var pause = 0;

  function finish() {
    clearTimeout(pause);
    if (isAction) setPosting(false);
    if (pause) notify();
  }
  /** @param {Problem} problem */
  function fail(problem) {
    finish();
    if (options.failed) options.failed(problem);
    else if (options.quiet) return;
    else if (isAction || !problem.undecided) report(problem);
    else offerRetry(problem);
  }
  /** @param {Problem} problem */
  function sendLater(problem) {
    notify([
      el('p', problem.wait ? cause(problem) + t(' This page tries again by itself; no need to reload.', '页面会自动重试，无需刷新。') : t('Trying again…', '正在重试…')),
      // Stopping would not take a stored form back.
      isAction && problem.code !== 'stored' && button('link', t('Stop trying', '停止重试'), fail.bind(null, problem))
    ], true);
    pause = setTimeout(function () {
      if (began === visit) send();
    }, scatter(problem.wait || 1));
  }
  function send() {
    var request = new XMLHttpRequest();
    if (pause) notify(el('p', t('Trying again…', '正在重试…')), true);
    request.open(options.body ? 'POST' : 'GET', '/v1/' + path);
    request.timeout = 30000;
    if (options.body) request.setRequestHeader('Content-Type', file ? file.type : 'application/json');
    if (options.accept) request.setRequestHeader('Accept', options.accept);
    if (options.secret) request.setRequestHeader('Authorization', 'Bearer ' + encodeURIComponent(options.secret));
    request.onloadend = function () {
      /** @type {any} */
      var reply;
      var status = request.status;
      var wait = Number(request.getResponseHeader('Retry-After'));
      if (!isAction && began !== visit) return;
      try {
        reply = !options.accept || status !== 200 ? JSON.parse(request.responseText) : request.responseText;
      } catch (_) {
        status = 0;
        reply = { code: 'no_reply' };
      }
      // The form is stored, and has no number until its seller has a writer again.
      if (reply.order === null) reply.code = 'stored';
      else if (status && status < 300) {
        finish();
        if (options.timed) setClock(request.getResponseHeader('Date') || '');
        return done(reply, wait);
      }
      reply.wait = wait;
      reply.undecided = status < 300 || status === 429 || status >= 500;
      var mayResend = reply.undecided && !options.quiet && !options.once && began === visit;
      var next = mayResend && (wait ? wait <= longestWaitSeconds : silences++ < 3) ? sendLater : fail;
      // Only what can go wrong without an answer has its words in the page itself.
      withScript(status > 399 && (status < 500 || next === fail) && !(options.quiet && reply.undecided) && 'refusals', next.bind(null, reply));
    };
    request.send(file || options.body && JSON.stringify(options.body));
  }

  if (isAction) {
    if (posting) return;
    setPosting(true);
    notify();
  }
  send();
}

/** Runs `then` once the files in a folder are there, unless the view has been left.
 * @param {Script | false | undefined} name @param {() => void} then */
function withScript(name, then) {
  var began = visit;
  if (!name || loaded[name]) return then();
  var waiting = wanted[name] = wanted[name] || [];
  /** @param {number} tries */
  function load(tries) {
    document.head.appendChild(el('script', '', { src: '/scripts/' + name + '.js?' + document.body.getAttribute('data-version'), load: function () {
      waiting.splice(0).forEach(function (next) {
        next();
      });
    }, error: function () {
      if (tries < 4) return setTimeout(load, scatter(tries), tries + 1);
      waiting.length = 0;
      setPosting(false);
      return notify(el('p', t('Please reload this page.', '请刷新页面。')));
    } }));
  }
  waiting.push(function () {
    if (began === visit) then();
  });
  if (waiting.length === 1) load(1);
}

/** @param {(Script | false | undefined)[]} names @param {() => void} then */
function withScripts(names, then) {
  withScript(names[0], names.length < 2 ? then : withScripts.bind(null, names.slice(1), then));
}

/** A call on an order that this tab knows.
 * @param {string} number @param {string} path @param {Call} options @param {(reply: any, wait: number) => void} done */
function callOrder(number, path, options, done) {
  options.secret = session.orders[number].secret;
  call('orders/' + encodeURIComponent(session.orders[number].id) + path, options, done);
}

/** @param {string} id @param {string[]} trip From and to, on a train. */
function offerPath(id, trip) {
  return 'offers/' + encodeURIComponent(id) + (trip[0] ? between(trip[0], trip[1]) : '');
}

/** @param {string} from @param {string} to */
function between(from, to) {
  return '?from=' + encodeURIComponent(from) + '&to=' + encodeURIComponent(to);
}

/** @param {string} id */
function examPath(id) {
  return 'exams/' + encodeURIComponent(id);
}
