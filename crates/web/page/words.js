// Times, prices and stock, in the buyer's language.

/** @param {string} english @param {string} chinese */
function t(english, chinese) {
  return session.chinese ? chinese : english;
}

/** @param {string} time @param {Intl.DateTimeFormatOptions} parts */
function dateWords(time, parts) {
  parts.timeZone = 'UTC';
  return new Date(time.slice(0, 10)).toLocaleDateString(t('en-GB', 'zh-CN'), parts);
}

/** @param {string} time */
function day(time) {
  return dateWords(time, { weekday: 'short', year: 'numeric', month: 'short', day: 'numeric' });
}

/** @param {string} date @param {number} days */
function addDays(date, days) {
  return new Date(Date.parse(date) + days * 864e5).toISOString().slice(0, 10);
}

/** @param {string} time */
function hour(time) {
  return time.slice(11, 16);
}

/** @param {string} time */
function dateTime(time) {
  return day(time) + ' ' + hour(time);
}

/** @param {string} amount @param {string} currency */
function money(amount, currency) {
  return el('b.price', Number(amount) ? (currency === 'CNY' ? '¥' : currency + ' ') + amount : t('Free', '免费'));
}

/** "Sold out" is said only when nothing is unpaid or held back. @param {OfferClass} kind */
function stock(kind) {
  var left = kind.available;
  return [
    left ? t(left + ' left', '余 ' + left) : kind.held || kind.held_back ? t('None right now', '暂时无票') : t('Sold out', '已售完'),
    !left && kind.held && t(kind.held + ' unpaid may come back', kind.held + ' 张未支付，可能退回'),
    kind.waiting && t(kind.waiting + ' in line', kind.waiting + ' 单候补中'),
    kind.held_back && t(kind.held_back + ' held back', kind.held_back + ' 张暂未放出'),
    kind.next_wave_at && nextWave(kind.next_wave_at)
  ].map(function (text) {
    return !!text && el('small', text);
  });
}

/** @param {string} time */
function nextWave(time) {
  return t('Next release: ', '下次放票：') + dateTime(time);
}

/** @param {string | null} [opens] @param {boolean} [isCalledOff] */
function notOnSale(opens, isCalledOff) {
  if (isCalledOff) return t('Called off', '已取消');
  return opens && Date.parse(opens) > now() ? t('Sale opens ', '开售时间：') + dateTime(opens) : t('Not on sale', '已停售');
}

/** @returns {Words} */
function fareNames() {
  return { adult: t('Adult', '成人'), child: t('Child', '儿童'), infant: t('Infant, no seat', '免票儿童（不占座）'), student: t('Student', '学生'), disability: t('Disability', '残疾人'), senior: t('Senior', '老人') };
}

/** @param {number} seconds */
function span(seconds) {
  var minutes = Math.ceil(seconds / 60), hours = Math.round(minutes / 60);
  if (seconds < 120) return seconds + t(' s', ' 秒');
  return minutes < 120 ? minutes + t(' min', ' 分钟') : hours + t(' hours', ' 小时');
}
