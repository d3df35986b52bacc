// Settings that are files. The server keeps those that were applied, so only new ones are sent.

import { path, send, url } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, textArea } from '../../lib/form.js';
import { seller } from '../../lib/session.js';
import { save, saveTable } from '../../lib/transfer.js';
import { button, messageOf } from '../../lib/ui.js';
import { t } from '../../lib/words.js';

/** @typedef {import('./types.js').Type} Type */
/** @typedef {import('./types.js').Draft} Draft */
/** @typedef {{$file: string, parts: Record<string, string>}} Attachment */

/** @param {Draft} draft @param {Blob} blob */
function keep({ uploads }, blob) {
  const id = `new-${uploads.size}`;
  uploads.set(id, blob);
  return id;
}

/** @param {Draft} draft @param {Attachment} attachment */
const contentOf = async ({ uploads }, { parts }) => uploads.get(parts['']) ?? (await send(url(path`/v1/catalog/files/${parts['']}`, { seller: seller() }))).blob();

/**
 * @param {string} accept
 * @param {{folder?: string, example?: string[][], glimpse?: (content: Blob) => Promise<import('../../lib/dom.js').Content>}} [more]
 *   With `folder`, several files can be chosen, and make a folder of that name.
 * @returns {Type}
 */
export const file = (accept, { folder, example, glimpse } = {}) => ({
  reshapes: true,
  draw({ name, label, value, set, options, draft }) {
    /** @param {{target: {files: FileList}}} event */
    function change({ target }) {
      const files = [...target.files];
      if (files.length === 1) set({ $file: files[0].name, parts: { '': keep(draft, files[0]) } });
      if (files.length > 1) set({ $file: folder, parts: Object.fromEntries(files.map((one) => [`/${one.name}`, keep(draft, one)])) });
    }
    const node = field(name, label, { ...options, type: 'file', accept, multiple: Boolean(folder), required: options.required && !value, change });
    const input = /** @type {HTMLInputElement} */ (node.children[1]);
    const isSingle = Boolean(value?.parts['']);
    const shown = el('div.glimpse');
    if (glimpse && isSingle) contentOf(draft, value).then(glimpse).then((content) => fill(shown, content), () => {});
    const own = isSingle ? button(value.$file, async () => save(await contentOf(draft, value), value.$file), 'link') : value && el('span', value.$file);
    const choose = el('button.small', value ? t('Replace', '更换') : t('Choose a file', '选择文件'), { type: 'button', tabindex: -1, click: () => input.click() });
    const remove = value && !options.required && button(t('Remove', '移除'), () => set(null), 'small');
    input.classList.add('unseen');
    input.after(el('div.chosen', [own, choose, remove, !value && example && button(t('Get an example', '下载模板'), () => saveTable(example, 'example.csv'), 'link')]), shown);
    return node;
  },
  words: (value) => value.$file,
});

/** @param {string[][]} example */
export const sheet = (example) => file('.csv,.xlsx,.txt', { example });

export const picture = file('image/png,image/jpeg,image/webp', {
  async glimpse(content) {
    const src = URL.createObjectURL(content);
    return el('img', null, { src, alt: t('The chosen picture', '已选图片'), load: () => URL.revokeObjectURL(src), error: ({ target }) => target.remove() });
  },
});

export const seatingPlan = file('.json,.zip', {
  async glimpse(content) {
    const plan = JSON.parse(await content.text());
    const named = (/** @type {{name: string}[]} */ parts) => parts.map(({ name }) => name).join(', ');
    return [el('small', t('Categories: ', '座位类别：') + named(plan.categories)), el('small', t('Zones: ', '区域：') + named(plan.zones))];
  },
});

/** A text file, which is edited in place. @param {string} fileName @returns {Type} */
export const prose = (fileName) => ({
  draw({ name, label, value, set, options, draft }) {
    const id = `new-${fileName}`;
    /** @param {{target: HTMLTextAreaElement}} event */
    function input({ target }) {
      draft.uploads.set(id, new Blob([target.value]));
      set(target.value.trim() ? { $file: fileName, parts: { '': id } } : null);
    }
    // Nobody can type until the text has come, or it would be lost.
    const node = textArea(name, label, { ...options, rows: 8, readonly: Boolean(value), input });
    const area = /** @type {HTMLTextAreaElement} */ (node.children[1]);
    const loaded = value && contentOf(draft, value).then(async (content) => Object.assign(area, { value: await content.text(), readOnly: false }));
    loaded?.catch((/** @type {unknown} */ error) => (area.placeholder = messageOf(error)));
    return node;
  },
  words: () => t('Text', '文本'),
});
