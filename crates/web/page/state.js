// What the tab remembers, and the server's clock. All files share one scope; browser/page.d.ts has their types.

/** @type {Session} */
var session = { chinese: /^zh/i.test(navigator.language), draft: {}, people: 1, orders: {}, payments: {}, methods: {}, shops: {}, doors: {}, identities: {} };
// The server writes this into the page, since a read that told it could be shed.
var testMode = document.body.getAttribute('data-mode') === 'test';
var clockOffset = 0;
// Counts the views, so that a reply to one that has been left is dropped.
var visit = 0;
// The view's next poll.
var timer = 0;

function restore() {
  try {
    var stored = JSON.parse(sessionStorage.getItem('onsale') || '');
    for (var name in stored) /** @type {any} */ (session)[name] = stored[name];
  } catch (_) {
    // A first visit.
  }
}

function save() {
  try {
    sessionStorage.setItem('onsale', JSON.stringify(session));
  } catch (_) {
    // Without storage, everything lasts until a reload.
  }
}

/** @param {number} length */
function randomText(length) {
  return Array.prototype.map.call(crypto.getRandomValues(new Uint8Array(length)), function (byte) {
    return '23456789abcdefghjkmnpqrstuvwxyz'.charAt(byte % 31);
  }).join('');
}

function now() {
  return Date.now() + clockOffset;
}

/** The offset is 0 only until it is known. @param {string} time */
function setClock(time) {
  clockOffset = Date.parse(time) - Date.now() || 1;
}

/** @template T @param {T[]} list @param {T} item */
function has(list, item) {
  return list.indexOf(item) >= 0;
}
