// Signing in, making the first account, and choosing a password through a link.

import { get, post } from '../lib/api.js';
import { el, fill, useStyle } from '../lib/dom.js';
import { field, form } from '../lib/form.js';
import { card, heading, notice } from '../lib/ui.js';
import { t } from '../lib/words.js';
import { checkName, codeField, nameField, nameRule, newPasswordFields, passwordField, withNewPassword } from './accounts/passwords.js';

/** @typedef {import('../lib/dom.js').Content} Content */

/** @param {HTMLElement} view @param {string[]} args The whole address, which may be that of another page. */
export default async function (view, [page, kind, secret]) {
  const [welcome] = await Promise.all([get('/v1/staff/welcome'), useStyle('accounts/style.css', import.meta.url)]);
  const linked = page === 'sign-in' && secret && kind;
  /** So that a link's secret stays out of the history. */
  const forgetLink = () => page === 'sign-in' && history.replaceState(null, '', location.pathname);

  /** @param {string} title @param {string} note @param {Content} content @param {string} [aside] */
  function show(title, note, content, aside) {
    fill(view, [card(null, [heading(title, null, note), content]), aside && el('p.aside', aside)]);
    view.querySelector('input')?.focus();
  }

  /** @param {{name: string, password: string, code?: string}} proof */
  async function signIn(proof) {
    try {
      await post('/v1/staff/sign-in', proof);
    } catch (error) {
      if (/** @type {{code?: string}} */ (error).code !== 'totp_required') throw error;
      const codeForm = form(codeField(), t('Sign in', '登录'), ({ code }) => signIn({ ...proof, code }));
      const lost = t('Lost your phone? An administrator can remove the app from your account.', '手机丢失？管理员可以为您解除验证器。');
      return show(t('One more step', '还差一步'), t('Open your authenticator app.', '请打开验证器应用。'), codeForm, lost);
    }
    forgetLink();
    location.reload();
  }

  function showSignIn(/** @type {Content} */ news = null) {
    const content = form([nameField(), passwordField(t('Password', '密码'))], t('Sign in', '登录'), ({ name, password }) => signIn({ name, password }));
    show(t('Sign in', '登录'), t('The console for staff.', '员工控制台。'), [news, content], t('Forgot your password? Ask an administrator for a link.', '忘记密码？请向管理员索取重置链接。'));
  }

  function showSetUp() {
    const hint = t('The server’s ONSALE_ADMIN_TOKEN. If it has none, open the link that it printed when it started.', '即服务器的 ONSALE_ADMIN_TOKEN。如未设置，请打开服务器启动时显示的链接。');
    const tokenField = linked !== 'set-up' && field('token', t('Administrator’s token', '管理员令牌'), { type: 'password', required: true, hint });
    const content = form([tokenField, nameField(nameRule), newPasswordFields()], t('Create account', '创建账号'), (values) =>
      withNewPassword(values, async (password) => {
        checkName(values.name);
        const made = await post('/v1/staff/set-up', { token: values.token ?? secret, name: values.name, password }).catch((error) => {
          if (error.code !== 'dead_link') throw error;
          throw new Error(t('The token is wrong, or the link is too old. Restarting the server gives a new link.', '令牌不正确或链接已过期。重启服务器可获得新链接。'));
        });
        await signIn({ name: made.name, password });
      }),
    );
    show(t('Welcome', '欢迎'), t('Create the first account. It is an administrator, and can add the others.', '请创建第一个账号。该账号为管理员，可添加其他成员。'), content);
  }

  function showChoice() {
    const content = form(newPasswordFields(), t('Save password', '保存密码'), (values) =>
      withNewPassword(values, async (password) => {
        const { name } = await post('/v1/staff/choose-password', { token: secret, password });
        forgetLink();
        // They sign in by hand once, so that they learn their name and the browser can keep both.
        showSignIn(notice(t(`Your password is saved. Your user name is ${name}.`, `密码已保存。您的用户名是 ${name}。`), 'good'));
        const [nameInput, passwordInput] = view.querySelectorAll('input');
        nameInput.value = name;
        passwordInput.focus();
      }),
    );
    show(t('Choose your password', '设置密码'), t('Nobody else will see it.', '其他人不会看到您的密码。'), content);
  }

  if (!welcome.set_up) showSetUp();
  else if (linked === 'password') showChoice();
  else if (linked === 'demo' && welcome.test_mode) await signIn({ name: 'demo', password: secret }).catch(() => showSignIn());
  else showSignIn();
}
