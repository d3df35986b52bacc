// One's own password and authenticator app.

import { post } from '../lib/api.js';
import { el, fill, useStyle } from '../lib/dom.js';
import { FieldError, form } from '../lib/form.js';
import { me, redraw } from '../lib/session.js';
import { badge, button, card, dialog, facts, heading, toast } from '../lib/ui.js';
import { roleName, t } from '../lib/words.js';
import { codeField, newPasswordFields, passwordField, withNewPassword } from './accounts/passwords.js';

/** @param {string} route @param {object} body */
const send = (route, body) =>
  post(`/v1/staff/${route}`, body).catch((error) => {
    if (error.code === 'wrong_password') throw new FieldError('password', t('This is not your password.', '密码不正确。'));
    throw error.code === 'wrong_totp' ? new FieldError('code', error.message) : error;
  });

const currentPassword = () => passwordField(t('Current password', '当前密码'));

/** @param {string[]} rows */
function qr(rows) {
  const side = rows.length + 8;
  const canvas = el('canvas', null, { width: side, height: side, role: 'img', 'aria-label': t('QR code for the app', '供验证器扫描的二维码') });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  rows.forEach((row, y) => [...row].forEach((dot, x) => dot === '1' && pen.fillRect(x + 4, y + 4, 1, 1)));
  return canvas;
}

/** @param {{totp: boolean} | undefined} member @param {string} news */
function changed(member, news) {
  if (!member) return;
  me.totp = member.totp;
  redraw();
  toast(news);
}

async function turnOn() {
  const title = t('Turn on two-step sign-in', '开启两步验证');
  /** @type {{secret: string, uri: string, qr: string[]} | undefined} */
  const app = await dialog(title, (close) => form(currentPassword(), t('Continue', '继续'), async (values) => close(await send('totp', values))));
  if (!app) return;
  const member = await dialog(title, (close) => [
    el('p', t('Scan this with an authenticator app, and then enter the code that it shows.', '请用验证器应用扫描二维码，然后输入其显示的验证码。')),
    el('div.enrolment', [
      qr(app.qr),
      el('p', [el('small', t('Or type this key into the app:', '或在应用中输入此密钥：')), el('code', app.secret.replace(/(.{4})(?=.)/g, '$1 '))]),
      el('p', el('a', t('Open the app on this device', '在本机打开验证器'), { href: app.uri })),
    ]),
    form(codeField(), t('Turn on', '开启'), async (values) => close(await send('totp/confirm', values))),
  ]);
  changed(member, t('Two-step sign-in is on.', '两步验证已开启。'));
}

async function turnOff() {
  const member = await dialog(t('Turn off two-step sign-in', '关闭两步验证'), (close) =>
    form([currentPassword(), codeField()], t('Turn off', '关闭验证'), async (values) => close(await send('totp/remove', values)), { look: 'danger' }),
  );
  changed(member, t('Two-step sign-in is off.', '两步验证已关闭。'));
}

/** @param {HTMLElement} view */
export default async function (view) {
  await useStyle('accounts/style.css', import.meta.url);
  const password = form([currentPassword(), newPasswordFields()], t('Change password', '修改密码'), (values, node) =>
    withNewPassword(values, async (chosen) => {
      await send('password', { password: values.password, new_password: chosen });
      node.reset();
      toast(t('Your password is changed, and your other devices are signed out.', '密码已修改，其他设备已退出登录。'));
    }),
  );
  const twoSteps = [
    el('p.muted', t('Signing in also takes a code from an app on your phone, so a stolen password is not enough.', '登录时还需输入手机应用中的验证码，即使密码泄露也无法登录。')),
    el('div.actions', me.totp ? button(t('Turn off…', '关闭…'), turnOff) : button(t('Turn on…', '开启…'), turnOn, 'primary')),
  ];
  fill(view, [
    heading(t('My account', '我的账号')),
    card(
      null,
      facts([
        [t('User name', '用户名'), me.name],
        [t('Role', '角色'), roleName(me.role)],
        [t('Seller', '售票方'), me.seller ?? t('All sellers', '全部售票方')],
      ]),
    ),
    el('div.columns', [
      card(t('Password', '密码'), password),
      card(t('Two-step sign-in', '两步验证'), twoSteps, me.totp ? badge(t('On', '已开启'), 'good') : badge(t('Off', '未开启'))),
    ]),
  ]);
}
