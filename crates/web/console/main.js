// Finds out who is signed in, and shows the page that the address names.

import { Problem, get, post } from './lib/api.js';
import { el, fill } from './lib/dom.js';
import { chooseSeller, go, hasRole, link, me, redraw, seller } from './lib/session.js';
import { button, heading, messageOf, notice } from './lib/ui.js';
import { roleName, switchLanguage, t } from './lib/words.js';
import { sections } from './sections.js';

const header = /** @type {HTMLElement} */ (document.getElementById('header'));
const main = /** @type {HTMLElement} */ (document.getElementById('main'));
const allowed = () => sections.filter(({ roles }) => hasRole(...roles));
const languageButton = () => button(t('中文', 'English'), switchLanguage, 'link');

/** A gate's lists go with whoever fetched them. Its unsent scans wait for the next member. */
async function forgetMember() {
  localStorage.removeItem('console.member');
  if (localStorage.getItem('gate.setup')) await (await import('./pages/gate/device.js')).lists.clear();
}

/** A gate that reloads without a connection goes on as whoever was signed in. */
async function signedInMember() {
  try {
    const member = await get('/v1/staff/me');
    localStorage.setItem('console.member', JSON.stringify(member));
    return member;
  } catch (error) {
    const isRefused = error instanceof Problem && error.status === 401;
    if (isRefused) await forgetMember();
    const known = localStorage.getItem('console.member');
    if (!known && !isRefused) throw error;
    return known && JSON.parse(known);
  }
}

async function signOut() {
  await post('/v1/staff/sign-out');
  location.replace(location.pathname);
}

function sellerChoice() {
  const options = me.sellers.map((id) => el('option', id, { selected: id === seller() }));
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    chooseSeller(target.value);
    go(addressParts()[0] ?? allowed()[0].name);
  };
  return options.length > 1 && el('label.seller', [t('Seller', '售票方'), el('select', options, { change })]);
}

/** @param {string} current */
function drawHeader(current) {
  const links = (/** @type {string} */ name) =>
    allowed()
      .filter(({ group }) => group === name)
      .map(({ name, title }) => el('a', title, { href: link(name), 'aria-current': name === current && 'page' }));
  const groups = [...new Set(allowed().map(({ group }) => group))].map((name) => [el('small', name), links(name)]);
  const toggle = el('button.link.menu', t('Menu', '菜单'), { type: 'button', 'aria-expanded': 'false' });
  toggle.addEventListener('click', () => toggle.setAttribute('aria-expanded', String(toggle.getAttribute('aria-expanded') === 'false')));
  const member = el('div.member', [el('b', me.name), el('small', roleName(me.role)), languageButton(), button(t('Sign out', '退出'), signOut, 'link')]);
  fill(header, [brand(), toggle, el('nav', [sellerChoice(), groups, member], { 'aria-label': t('Console', '控制台') })]);
}

const brand = () => el('div.brand', [el('b', 'onsale'), me.test_mode && el('span.badge.warn', t('Test mode', '测试模式'))]);

function addressParts() {
  try {
    return location.hash.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch (_) {
    return [];
  }
}

/** Each visit has a view of its own, so a slow page cannot draw over the next. @param {string} name @param {string[]} args */
async function show(name, args) {
  const view = el(`div.page-${name}`);
  for (const open of document.querySelectorAll('dialog')) open.close();
  fill(main, view).focus();
  try {
    await (await import(`./pages/${name}.js`)).default(view, args);
  } catch (error) {
    fill(view, failure(error, redraw));
  }
}

/** @param {unknown} error @param {() => void} retry */
const failure = (error, retry) => [heading(t('That did not work', '出错了')), notice(messageOf(error), 'bad'), button(t('Try again', '重试'), retry)];

async function route() {
  // The first seller may have come since they signed in.
  if (!me.sellers.length) Object.assign(me, await get('/v1/staff/me').catch(() => ({})));
  const [name, ...args] = addressParts();
  if (name === 'sign-in') return location.reload();
  if (!allowed().some((section) => section.name === name)) return location.replace(link(allowed()[0].name));
  drawHeader(name);
  show(name, args);
}

document.documentElement.lang = t('en', 'zh-CN');
try {
  const member = addressParts()[0] !== 'sign-in' && (await signedInMember());
  if (member) {
    Object.assign(me, member);
    addEventListener('hashchange', route);
    addEventListener('signed-out', () => location.reload());
    route();
  } else {
    document.body.className = 'outside';
    fill(header, [brand(), languageButton()]);
    addEventListener('hashchange', () => location.reload());
    show('sign-in', addressParts());
  }
} catch (error) {
  fill(main, failure(error, () => location.reload()));
}
