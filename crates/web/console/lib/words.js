// Words, sums and times in the member's language.

export const isChinese = (localStorage.getItem('console.language') ?? navigator.language).startsWith('zh');

/** @template T @param {T} english @param {T} chinese @returns {T} */
export const t = (english, chinese) => (isChinese ? chinese : english);

export const locale = t('en-GB', 'zh-CN');

export function switchLanguage() {
  localStorage.setItem('console.language', t('zh', 'en'));
  location.reload();
}

/** @param {number} number */
export const count = (number) => number.toLocaleString(locale);

/** @param {string} amount Decimal text, as the API gives it. @param {string} currency */
export function money(amount, currency) {
  const [whole, fraction] = amount.replace('-', '').split('.');
  const digits = BigInt(whole).toLocaleString(locale) + (fraction ? `.${fraction}` : '');
  return `${amount.startsWith('-') ? '−' : ''}${currency === 'CNY' ? '¥' : `${currency}\u00a0`}${digits}`;
}

/** In the zone that the time is written in. @param {string} time */
export const day = (time) =>
  new Date(time.slice(0, 10)).toLocaleDateString(locale, { timeZone: 'UTC', year: 'numeric', month: 'short', day: 'numeric' });

/** @param {string} time */
export const hour = (time) => time.slice(11, 16);

/** In the zone of its event or stop. A time in UTC belongs to no place, and is shown in the browser's. @param {string} time */
export function dateTime(time) {
  const shown = time.endsWith('Z') ? new Date(Date.parse(time) - new Date(time).getTimezoneOffset() * 60_000).toISOString() : time;
  return `${day(shown)} ${hour(shown)}`;
}

/** @param {string} role */
export const roleName = (role) =>
  ({
    administrator: t('Administrator', '管理员'),
    sales: t('Sales', '销售'),
    finance: t('Finance', '财务'),
    reviewer: t('Reviewer', '审核'),
    clerk: t('Clerk', '售票员'),
    gate: t('Gate', '检票员'),
  })[role] ?? role;

/** An order's status: its name, and the tone of its badge. @param {string} status @returns {[string, string]} */
export function orderStatus(status) {
  /** @type {Record<string, [string, string]>} */
  const known = {
    queued: [t('Queued', '排队中'), 'info'],
    waiting: [t('On the waitlist', '候补中'), 'info'],
    held: [t('Unpaid', '待支付'), 'warn'],
    paid: [t('Paid', '已支付'), 'good'],
    expired: [t('Expired', '已过期'), ''],
    cancelled: [t('Cancelled', '已取消'), ''],
    refused: [t('Refused', '未成功'), ''],
    submitted: [t('In review', '待审核'), 'info'],
    returned: [t('To be corrected', '退回修改'), 'warn'],
    rejected: [t('Rejected', '审核未通过'), 'bad'],
  };
  return known[status] ?? [status, ''];
}

/** @returns {[string, string][]} */
export const documentTypes = () => [
  ['resident_id', t('Resident ID', '居民身份证')],
  ['passport', t('Passport', '护照')],
  ['military_id', t('Military ID', '军人证件')],
  ['hk_macao_permit', t('Hong Kong or Macao permit', '港澳居民通行证')],
  ['taiwan_permit', t('Taiwan permit', '台湾居民通行证')],
  ['registration', t('Registration number', '登记号')],
];
