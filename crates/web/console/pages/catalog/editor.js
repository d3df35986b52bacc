// The form for one listing.

import { Problem, explain, get, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { FieldError, form } from '../../lib/form.js';
import { link, me, seller } from '../../lib/session.js';
import { base64 } from '../../lib/transfer.js';
import { heading, linkButton } from '../../lib/ui.js';
import { t } from '../../lib/words.js';
import { pinRows } from './classes.js';
import { previewAndApply } from './preview.js';
import { inLanguage } from './reports.js';
import { drawItems } from './settings.js';
import { sortOf, sorts } from './sorts.js';

/** @typedef {import('./types.js').Table} Table */
/** @typedef {import('./preview.js').Listing} Listing */

explain({
  edited_meanwhile: t('Someone else has changed this since you opened it, so nothing was saved. Reload the page to see their change, and make yours again.', '在您打开之后，此项已被他人修改，本次未保存。请刷新页面查看最新内容后再修改。'),
  unknown_listing: t('The catalog has no such thing.', '目录中没有该项目。'),
});

/** It takes the currency and zone of what the seller has. @param {import('./sorts.js').Sort} sort @returns {Promise<Listing>} */
async function blank({ kind, blank }) {
  const [like] = seller() ? (await get('/v1/catalog/listings', { seller: seller() })).listings : [];
  const { currency, time_zone } = like ?? { currency: 'CNY', time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  return { kind, currency, time_zone, settings: blank(), version: null };
}

/** @param {string} action @param {string} kind @param {string} id @returns {Promise<Listing>} */
async function open(action, kind, id) {
  if (!Object.hasOwn(sorts, kind)) throw new Problem(404, { code: 'unknown_listing' });
  if (action === 'new' || !seller()) return blank(sorts[kind]);
  const listing = await get('/v1/catalog/listing', { seller: seller(), kind, id }).catch((error) => {
    if (kind === 'shop' && error.code === 'unknown_listing') return blank(sorts.shop);
    throw error;
  });
  return action === 'copy' ? { ...listing, settings: { ...listing.settings, id: null }, version: null } : listing;
}

/** @param {unknown} name */
const slug = (name) => String(name ?? '').normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().match(/[a-z0-9]+/g)?.join('-').slice(0, 24).replace(/-$/, '');

/** Gives an id to each row that lacks one. None is used again that `before` had: tickets go by it. @param {Table[] | undefined} rows @param {string} word @param {Table[]} [before] */
function nameRows(rows, word, before = []) {
  const taken = new Set([...before, ...(rows ?? [])].map(({ id }) => id));
  for (const row of rows?.filter(({ id }) => !id) ?? []) {
    const stem = slug(row.name ?? row.label) ?? word;
    row.id = stem;
    for (let number = 2; taken.has(row.id); number++) row.id = `${stem}-${number}`;
    taken.add(row.id);
  }
}

/** @param {HTMLElement} view @param {string} action `new`, `edit` or `copy`. @param {string} kind @param {string} id */
export async function editor(view, action, kind, id) {
  const before = await open(action, kind, id);
  const pin = (/** @type {Table} */ settings) => before.kind === 'event' && pinRows(settings.class ?? []);
  pin(before.settings);
  const [sort, isNew, owner] = [sortOf(before), !before.version, seller() ?? me.seller ?? 'default'];
  const [body, note] = [el('div'), el('span', sort.about)];
  const opened = new Set(sort.groups.filter(({ isOpen }) => isOpen));
  const ending = Math.random().toString(36).slice(2, 6);

  /** @type {import('./types.js').Draft} */
  const draft = {
    model: { ...structuredClone(before.settings), currency: before.currency, time_zone: before.time_zone, isNew },
    uploads: new Map(),
    redraw(focus) {
      const groups = sort.groups.map((group) => {
        const content = [el('summary', el('h2', group.title)), group.note && el('p.muted', group.note), drawItems(group.items, draft.model, draft)];
        return el('details.card', content, { open: opened.has(group), toggle: ({ target }) => (target.open ? opened.add(group) : opened.delete(group)) });
      });
      const zone = draft.model.time_zone;
      if (before.kind !== 'shop') fill(note, t(`Times are in ${zone}. Nothing changes until you have seen a preview.`, `时间均按 ${zone} 时区，预览并确认后才生效。`));
      fill(body, groups);
      if (focus) controlNear(body, focus)?.focus({ preventScroll: true });
    },
  };
  draft.redraw();

  /** @returns {Listing} */
  function listing() {
    const { currency, time_zone, ...settings } = structuredClone(draft.model);
    delete settings.isNew;
    if (before.kind !== 'shop') settings.id ??= `${slug(settings.name) ?? before.kind}-${ending}`;
    pin(settings);
    nameRows(settings.class, 'class', before.settings.class);
    nameRows(settings.question, 'question', before.settings.question);
    return { ...before, currency, time_zone, settings };
  }

  async function review() {
    const after = listing();
    const used = [...draft.uploads].filter(([id]) => JSON.stringify(after).includes(`"${id}"`));
    const files = Object.fromEntries(await Promise.all(used.map(async ([id, blob]) => [id, await base64(blob)])));
    const edits = [{ before: isNew ? null : before, after }];
    await previewAndApply(async (query) => ({ reports: [await post('/v1/catalog/listing', { seller: owner, listing: after, files }, query)], edits })).catch((error) => {
      const field = error instanceof Problem && error.body.field;
      if (!field) throw error;
      const [cause, control] = [inLanguage(error.message.replace(`${field}: `, '')), controlNear(body, field)];
      throw control?.name ? new FieldError(control.name, cause) : new Error(`${field}: ${cause}`);
    });
  }

  const node = form(body, t('Preview the change', '预览更改'), review, { more: linkButton(t('Cancel', '取消'), link('catalog')) });
  // The browser cannot point at a field that is folded away.
  node.addEventListener('invalid', ({ target }) => /** @type {Element} */ (target).closest('details')?.setAttribute('open', ''), true);
  fill(view, [heading(isNew || before.kind === 'shop' ? sort.create : (before.settings.name ?? id), null, note), node]);
}

/** The control of a setting, or else the first of its row or table. @param {HTMLElement} body @param {string} name */
function controlNear(body, name) {
  const controls = /** @type {HTMLInputElement[]} */ ([...body.querySelectorAll('[name], [data-list]')]);
  const starting = (/** @type {string} */ start) => controls.find((control) => control.name.startsWith(`${start}.`));
  const exactly = (/** @type {string} */ own) => controls.find((control) => control.name === own || control.dataset.list === own);
  return exactly(name) ?? starting(name) ?? exactly(name.replace(/(\[\d+]|\.pays)$/, '')) ?? starting(name.replace(/\.id$/, ''));
}
