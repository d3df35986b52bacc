// What the file came with, and what the browser keeps for it. browser/offline.d.ts has the types.

/** @type {Sale} */
var sale = JSON.parse(byId('sale').textContent || '');
var offer = sale.offer;
var ride = offer.ride;
/** From, to and train. */
var trip = ride ? [ride.from, ride.to, ride.train] : [];
var storeKey = ['onsale', sale.server, offer.offer].concat(trip).join(' ');
/** @type {Saved} */
var saved = {};

// Unlike the main page's, it outlasts the tab.
function keep() {
  saved.draft = session.draft;
  saved.people = session.people;
  saved.chinese = session.chinese;
  saved.clockOffset = clockOffset;
  try {
    localStorage.setItem(storeKey, JSON.stringify(saved));
    return true;
  } catch (_) {
    return false;
  }
}

function recall() {
  try {
    saved = JSON.parse(localStorage.getItem(storeKey) || '');
  } catch (_) {
    // It is opened for the first time.
  }
  session.draft = saved.draft || {};
  session.people = saved.people || 1;
  session.chinese = saved.chinese === undefined ? document.documentElement.lang !== 'en' : saved.chinese;
  clockOffset = saved.clockOffset || 0;
}

/** One id and secret serve every attempt, whatever is changed meanwhile, so there is never a second order. */
function stamp() {
  saved.formId = saved.formId || randomText(24);
  saved.secret = saved.secret || [4, 4, 4].map(randomText).join('-');
}

function erase() {
  if (!confirm(t('Erase your details and secret from this browser? An order stays as it is.', '从此浏览器清除您的信息和订单密码？已有的订单不受影响。'))) return;
  saved = {};
  session.draft = {};
  session.people = 1;
  save();
  start();
}

/** @param {string[]} parts */
function onMainPage(parts) {
  return sale.server + '/#' + parts.map(encodeURIComponent).join('/');
}
