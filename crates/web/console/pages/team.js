// Members and API keys.

import { get, path, post } from '../lib/api.js';
import { el, fill, useStyle } from '../lib/dom.js';
import { field, form, select } from '../lib/form.js';
import { link, me, redraw } from '../lib/session.js';
import { badge, button, card, confirm, dialog, heading, linkButton, table, toast } from '../lib/ui.js';
import { dateTime, day, roleName, t } from '../lib/words.js';
import { checkName, nameRule } from './accounts/passwords.js';

/** @typedef {{name: string, role: string, seller: string | null, api_key: boolean, status: 'active' | 'invited' | 'disabled', totp: boolean, made_at: string, signed_in_at: string | null}} Member */

/** @type {Record<string, string>} */
const DUTIES = {
  clerk: t('Sells at the counter, takes cash, and refunds orders.', '在窗口售票、收取现金并办理退票。'),
  gate: t('Checks tickets at the entrance.', '在入口检票。'),
  sales: t('Runs the catalog and the sale, and handles orders and customers.', '管理票务目录和销售，处理订单与客户。'),
  finance: t('Handles the bank, reports and refunds.', '处理银行业务、报表和退款。'),
  reviewer: t('Reviews exam applications, and assigns desks.', '审核考试报名并编排座位。'),
  administrator: t('May do everything, and manages the team.', '拥有全部权限，并管理成员。'),
};
const ALL = t('All sellers', '全部售票方');
/** @type {Record<Member['status'], [string, string]>} */
const STATUSES = {
  active: [t('Active', '正常'), 'good'],
  invited: [t('No password yet', '待设置密码'), 'warn'],
  disabled: [t('Disabled', '已停用'), ''],
};

/** @param {Partial<Member>} member */
function rightsFields({ role = 'clerk', seller }) {
  const roles = Object.keys(DUTIES).map((one) => [one, roleName(one)]);
  const change = (/** @type {{target: HTMLSelectElement}} */ { target }) => fill(/** @type {Element} */ (roleField.querySelector('small')), DUTIES[target.value]);
  const roleField = select('role', t('Role', '角色'), roles, { value: role, hint: DUTIES[role], change });
  const sellers = [['', ALL], ...me.sellers.map((id) => [id, id])];
  return [roleField, !me.seller && select('seller', t('Seller', '售票方'), sellers, { value: seller ?? '' })];
}

/** @param {Record<string, any>} values */
const rightsOf = ({ role, seller }) => ({ role, seller: seller || null });

/** Shows what the server will never show again. @param {string} title @param {string} text @param {string} secret */
const handOver = (title, text, secret) =>
  dialog(title, (close) => {
    const shown = el('code.handed', secret);
    // A page without HTTPS has no clipboard.
    const copy = () => navigator.clipboard.writeText(secret).then(() => toast(t('Copied.', '已复制。')));
    return [el('p', text), shown, el('div.actions.end', [navigator.clipboard && button(t('Copy', '复制'), copy), button(t('Done', '完成'), close, 'primary')])];
  });

/** @param {{name: string, link: string}} invitation */
const handOverLink = ({ name, link: address }) =>
  handOver(
    t(`Send this link to ${name}`, `请将此链接发给 ${name}`),
    t('They choose their password there. It works once, within three days, and is shown only now.', '对方可通过该链接设置密码。链接三天内有效，仅可使用一次，且只显示这一次。'),
    location.origin + address,
  );

/** @param {boolean} isKey */
async function add(isKey) {
  const name = field('name', isKey ? t('Name', '名称') : t('User name', '用户名'), { required: true, maxlength: 40, autocapitalize: 'none', hint: nameRule });
  /** @type {any} */
  const made = await dialog(isKey ? t('New API key', '新建 API 密钥') : t('New member', '新成员'), (close) =>
    form([name, rightsFields({})], t('Add', '添加'), async (values) => {
      checkName(values.name);
      close(await post(isKey ? '/v1/staff/api-keys' : '/v1/staff/members', { name: values.name, ...rightsOf(values) }));
    }),
  );
  if (!made) return;
  await (isKey ? handOver(t(`The key ${made.name}`, `密钥 ${made.name}`), t('Keep it somewhere safe. It is shown only now.', '请妥善保管，密钥只显示这一次。'), made.key) : handOverLink(made));
  redraw();
}

/** @param {Member} member */
async function manage({ name, api_key: isKey, status, totp, ...rights }) {
  const address = path`/v1/staff/members/${name}`;
  const isOther = name !== me.name;
  /** @param {object} change */
  const save = (change) => post(address, change).then(() => true);
  const resetPassword = async () =>
    (await confirm(t('Reset the password?', '重置密码？'), t(`${name} is signed out everywhere, and needs a new link to get in.`, `${name} 将在所有设备上退出，需通过新链接重新设置密码。`), t('Reset', '重置'))) &&
    handOverLink(await post(`${address}/reset`)).then(() => true);
  const resetApp = async () =>
    (await confirm(t('Remove the authenticator app?', '解除验证器？'), t(`${name} can then sign in with the password alone.`, `此后 ${name} 仅凭密码即可登录。`), t('Remove the app', '解除'))) &&
    save({ reset_totp: true });
  const removal = isKey ? t('Revoke', '吊销') : t('Remove', '删除');
  const remove = async () =>
    (await confirm(`${removal} ${name}${t('?', '？')}`, t('This cannot be undone. The access log keeps what was done under this name.', '此操作无法撤销。操作日志中的记录会保留。'), removal, 'danger')) &&
    post(`${address}/remove`).then(() => true);

  const isChanged = await dialog(name, (close) => {
    /** @param {string} label @param {() => Promise<boolean>} action @param {string} [look] */
    const step = (label, action, look = '') => button(label, async () => (await action()) && close(true), `small.${look}`);
    return [
      form(rightsFields(rights), t('Save', '保存'), async (values) => close(await save(rightsOf(values)))),
      el('div.actions.member-actions', [
        linkButton(t('Activity', '操作记录'), link('log', name), 'small'),
        isOther && [
          !isKey && status !== 'disabled' && step(status === 'invited' ? t('New link', '生成新链接') : t('Reset password', '重置密码'), resetPassword),
          totp && step(t('Remove authenticator', '解除验证器'), resetApp),
          step(status === 'disabled' ? t('Enable', '启用') : t('Disable', '停用'), () => save({ disabled: status !== 'disabled' })),
          step(removal, remove, 'danger'),
        ],
      ]),
    ];
  });
  if (isChanged && !isOther) location.reload();
  else if (isChanged) redraw();
}

/** @param {Member[]} members @param {[string, (member: Member) => string]} when @param {string} [ifEmpty] */
const list = (members, when, ifEmpty) =>
  table(
    [
      [t('Name', '名称'), ({ name }) => [el('b', name), name === me.name && el('span.muted', t(' (you)', '（我）'))]],
      [t('Role', '角色'), ({ role }) => roleName(role)],
      [t('Seller', '售票方'), ({ seller }) => seller ?? ALL],
      [t('Status', '状态'), ({ status, totp }) => [badge(...STATUSES[status]), totp && [' ', badge(t('Two steps', '两步验证'), 'info')]]],
      when,
      [t('Actions', '操作'), (member) => button([t('Manage', '管理'), el('span.unseen', ` ${member.name}`)], () => manage(member), 'small'), 'actions'],
    ],
    members,
    ifEmpty,
  );

/** @param {HTMLElement} view */
export default async function (view) {
  const [team] = await Promise.all([get('/v1/staff/members'), useStyle('accounts/style.css', import.meta.url)]);
  const [people, keys] = [false, true].map((isKey) => /** @type {Member[]} */ (team.members).filter((member) => member.api_key === isKey));
  fill(view, [
    heading(t('Team', '成员'), button(t('Add member', '添加成员'), () => add(false), 'primary'), t('Give everyone an account of their own, so that the log shows who did what.', '请为每个人单独建立账号，以便在日志中分清责任。')),
    card(t('People', '人员'), list(people, [t('Last sign-in', '上次登录'), ({ signed_in_at: at }) => (at ? dateTime(at) : t('Never', '从未'))])),
    card(
      t('API keys', 'API 密钥'),
      list(keys, [t('Created', '创建日期'), ({ made_at: at }) => day(at)], t('A key lets another program work here, with a role like a person’s.', '其他程序可凭密钥接入，权限与人员的角色相同。')),
      button(t('Add key', '添加密钥'), () => add(true)),
    ),
  ]);
}
