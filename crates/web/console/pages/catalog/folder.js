// Uploads catalog files with the files that they name.

import { post } from '../../lib/api.js';
import { fill } from '../../lib/dom.js';
import { FieldError, field, fields, form } from '../../lib/form.js';
import { link } from '../../lib/session.js';
import { base64 } from '../../lib/transfer.js';
import { card, heading, linkButton } from '../../lib/ui.js';
import { t } from '../../lib/words.js';
import { previewAndApply } from './preview.js';

const MOST_BYTES = 256 * 2 ** 20;

/** @param {Record<string, File[]>} chosen */
async function review({ folder, loose }) {
  // A folder under version control has its whole history inside.
  const all = [...folder, ...loose].filter(({ webkitRelativePath }) => !webkitRelativePath.includes('/.'));
  if (all.length === 0 || (folder.length > 0 && loose.length > 0)) throw new FieldError('loose', t('Choose either files or a folder.', '请选择文件或文件夹（二选一）。'));
  if (all.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) throw new Error(t('The files are over 256 MB together. Zip the timetables.', '文件总计超过 256 MB，请先压缩时刻表。'));
  const files = Object.fromEntries(await Promise.all(all.map(async (file) => [file.webkitRelativePath || file.name, await base64(file)])));
  await previewAndApply((query) => post('/v1/catalog/folder', { files }, query), true);
}

/** @param {HTMLElement} view */
export function folderPage(view) {
  const content = fields([
    field('loose', t('A zip, or loose files', '压缩包或多个文件'), { type: 'file', multiple: true, hint: t('Such as a catalog that you downloaded here.', '例如从这里下载的目录。') }),
    field('folder', t('Or a whole folder', '或整个文件夹'), { type: 'file', multiple: true, webkitdirectory: true, hint: t('With the .toml file and all that it names.', '包含 .toml 文件及其引用的全部文件。') }),
  ]);
  fill(view, [
    heading(t('Upload a catalog', '上传目录'), null, t('What it describes is added or replaced. Everything else stays as it is.', '文件中的项目将被新增或替换，其余项目保持不变。')),
    card(null, form(content, t('Preview the change', '预览更改'), review, { more: linkButton(t('Cancel', '取消'), link('catalog')) })),
  ]);
}
