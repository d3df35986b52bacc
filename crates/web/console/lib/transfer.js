// Files that staff bring, and files that they take away.

import { send } from './api.js';
import { el } from './dom.js';
import { FieldError, field, select } from './form.js';
import { t } from './words.js';

/** @param {Blob} blob @param {string} name */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el('a', null, { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Unlike a link, this shows a refusal on the page. @param {string} address @param {string} name */
export const download = async (address, name) => save(await (await send(address)).blob(), name);

/** The mark at the start makes Excel read it as UTF-8. @param {BlobPart} text */
export const forExcel = (text) => new Blob(['\ufeff', text], { type: 'text/csv' });

/** @param {unknown[][]} rows */
export const csv = (rows) => rows.map((row) => row.map((cell) => `"${String(cell ?? '').replaceAll('"', '""')}"`).join(',')).join('\r\n');

/** Saves a table in which no cell can run as a formula. @param {unknown[][]} rows @param {string} name */
export const saveTable = (rows, name) => save(forExcel(csv(rows.map((row) => row.map((cell) => String(cell ?? '').replace(/^[=+\-@\t\r]/, "'$&"))))), name);

/** @param {Blob} blob @returns {Promise<string>} */
export const base64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(new Error(t('The file cannot be read. If it has changed, choose it again.', '无法读取文件。如文件已修改，请重新选择。')));
    reader.readAsDataURL(blob.slice());
  });

/** @returns {[string, string][]} */
export const encodings = () => [
  ['', t('The usual', '默认')],
  ['UTF-8', 'UTF-8'],
  ['GB18030', t('Chinese Excel (GB18030)', '中文 Excel（GB18030）')],
  ['windows-1252', t('Western Excel (1252)', '西文 Excel（1252）')],
];

/** The fields `file` and `encoding`. @param {string} label @param {boolean} [required] */
export const sheetFields = (label, required = true) => [
  field('file', label, { type: 'file', accept: '.csv,.xlsx,.txt,.tsv', required, hint: t('Excel (xlsx) or CSV', 'Excel（xlsx）或 CSV') }),
  select('encoding', t('Encoding of a CSV file', 'CSV 文件的编码'), encodings()),
];

/** The server's advice on a file names the command line's options. Here they are fields. @param {any} error @returns {never} */
export function blameFile(error) {
  if (error.code !== 'invalid_file') throw error;
  if (/name its `?encoding/.test(error.message)) throw new FieldError('encoding', t('The file is not in this encoding. Choose another.', '文件不是这种编码，请另选一种。'));
  const cause = error.message.replace(/ with --\w+( and --\w+)?/g, ' in this form');
  throw new FieldError('file', t(cause, `文件有误：${cause}`));
}
