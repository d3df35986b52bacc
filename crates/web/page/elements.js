// The parts that views are made of.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** Text only ever becomes text nodes. @param {HTMLElement} node @param {Content} content */
function fill(node, content) {
  node.textContent = '';
  (function add(/** @type {Content} */ child) {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) node.appendChild(typeof child === 'string' ? document.createTextNode(child) : child);
  })(content);
  return node;
}

/** Fills `node` only if `key` has changed, since that would move the focus.
 * @param {HTMLElement} node @param {unknown[]} key @param {() => Content} content */
function fillFor(node, key, content) {
  if (node.getAttribute('data-for') === key.join()) return;
  node.setAttribute('data-for', key.join());
  fill(node, content());
}

/** The server puts the style of each script that comes on demand through this. @param {string} rule */
function addRule(rule) {
  var sheet = /** @type {CSSStyleSheet} */ (document.styleSheets[0]);
  sheet.insertRule(rule, sheet.cssRules.length);
}

/** @param {string} tag Like `div.card.row`. @param {Content} [content] @param {Attributes} [attributes] */
function el(tag, content, attributes) {
  var names = tag.split('.');
  var node = document.createElement(names[0]);
  node.className = names.slice(1).join(' ');
  for (var name in attributes) {
    var value = attributes[name];
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value || name === 'alt') node.setAttribute(name, String(value));
  }
  return fill(node, content);
}

/** @param {string} look @param {Content} content @param {() => void} action @param {boolean} [disabled] */
function button(look, content, action, disabled) {
  return el('button.' + look, content, { type: 'button', click: action, disabled: disabled });
}

/** It only decorates. @param {string} look @param {string | null | undefined} address */
function picture(look, address) {
  return address && el('img.' + look, '', { loading: 'lazy', src: address, alt: '' });
}

/** @param {string} label @param {string | null | undefined} address */
function sideLink(label, address) {
  return address && el('a', label, { href: address, target: '_blank' });
}

/** @param {string} label @param {Content} value */
function line(label, value) {
  return el('p.row', [el('span', label), value]);
}

/** Nothing, for no money. @param {string} label @param {string | undefined} amount @param {string} currency */
function sumLine(label, amount, currency) {
  return Number(amount) > 0 && line(label, money(amount || '', currency));
}

/** @param {string} time */
function timeLeft(time) {
  var seconds = Math.max(0, Math.floor((Date.parse(time) - now()) / 1000));
  var minutes = Math.floor(seconds / 60);
  return (minutes < 60 ? minutes : Math.floor(minutes / 60) + ':' + ('0' + minutes % 60).slice(-2)) + ':' + ('0' + seconds % 60).slice(-2);
}

/** @param {string} label @param {string} time */
function countdown(label, time) {
  return line(label, el('b.big.held', timeLeft(time), { role: 'timer', 'data-until': time }));
}

function tick() {
  Array.prototype.forEach.call(document.querySelectorAll('[data-until]'), function (node) {
    fill(node, timeLeft(node.getAttribute('data-until')));
  });
}

/** @param {Content} [content] @param {boolean} [calm] Nothing has gone wrong. */
function notify(content, calm) {
  fill(byId('notice'), content && el(calm ? 'div.card.note' : 'div.card.fault', content));
}

/** A view that is only brought up to date stays where the buyer has scrolled it.
 * @param {string} title @param {Content} content @param {string} [look] */
function show(title, content, look) {
  var view = byId('view');
  var heading = /** @type {HTMLElement} */ (view.firstChild);
  if (heading && heading.textContent === title) {
    fill(byId('content'), content);
    return;
  }
  heading = el('h1.' + (look || ''), title, { tabindex: -1 });
  fill(view, [heading, el('div', content, { id: 'content' })]);
  document.title = title;
  scrollTo(0, 0);
  heading.focus();
}
