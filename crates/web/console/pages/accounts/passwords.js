// What the pages on accounts share: their fields, and the words for their problems.

import { explain } from '../../lib/api.js';
import { FieldError, field } from '../../lib/form.js';
import { t } from '../../lib/words.js';

explain({
  wrong_password: t('The name or the password is wrong.', '用户名或密码不正确。'),
  totp_required: t('Enter the code from your authenticator app.', '请输入验证器应用中的验证码。'),
  wrong_totp: t('That code is wrong or used. Wait for the next one.', '验证码不正确或已使用，请等待下一个验证码。'),
  dead_link: t('This link has been used, or is too old. Ask an administrator for another.', '该链接已使用或已过期，请向管理员索取新链接。'),
  name_taken: t('A member or an API key has this name already.', '已有成员或 API 密钥使用该名称。'),
  unknown_member: t('There is no such member any more.', '该成员已不存在。'),
  last_administrator: t('This is the last administrator of all sellers. Add another one first.', '这是最后一位可管理全部售票方的管理员，请先添加另一位。'),
});

/** @param {string} [hint] */
export const nameField = (hint) =>
  field('name', t('User name', '用户名'), { required: true, maxlength: 40, autocomplete: 'username', autocapitalize: 'none', spellcheck: 'false', hint });

export const nameRule = t('Letters, digits and _ - . @, without spaces.', '可用文字、数字及 _ - . @，不含空格。');

/** @param {string} name */
export function checkName(name) {
  if (!/^[\p{Alphabetic}\p{N}][\p{Alphabetic}\p{N}_.@-]*$/u.test(name.trim())) throw new FieldError('name', t('This name cannot be used.', '无法使用该名称。'));
}

/** @param {string} label */
export const passwordField = (label) => field('password', label, { type: 'password', required: true, autocomplete: 'current-password' });

/** @param {string} [label] */
export const codeField = (label = t('Code from the app', '应用中的验证码')) =>
  field('code', label, { required: true, inputmode: 'numeric', autocomplete: 'one-time-code', maxlength: 7 });

export function newPasswordFields() {
  const options = { type: 'password', required: true, maxlength: 128, autocomplete: 'new-password' };
  return [
    field('new_password', t('New password', '新密码'), { ...options, hint: t('At least 10 characters. A few unrelated words work well.', '至少 10 个字符，建议使用几个不相关的词。') }),
    field('again', t('New password again', '再次输入新密码'), options),
  ];
}

/** Calls `use` with the password, if it was typed the same twice. @template T @param {Record<string, any>} values @param {(password: string) => Promise<T>} use */
export async function withNewPassword({ new_password: password, again }, use) {
  if (password !== again) throw new FieldError('again', t('The two passwords differ.', '两次输入的密码不一致。'));
  return use(password).catch((error) => {
    if (!error.body?.field?.endsWith('password')) throw error;
    throw new FieldError('new_password', t('This one is too short, or too easy to guess.', '密码太短或太容易被猜到。'));
  });
}
