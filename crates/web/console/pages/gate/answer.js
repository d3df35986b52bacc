// Says yes or no so that it is clear at arm's length, and without looking.

import { el } from '../../lib/dom.js';
import { dateTime, t } from '../../lib/words.js';

/** Each result's name, and what to do about it. @type {Record<string, string[]>} */
const RESULTS = {
  admitted: [t('Let in', '请通行')],
  used: [t('Already used', '此票已检')],
  refunded: [t('Refunded', '此票已退')],
  changed: [t('Changed', '此票已改签'), t('Ask for the new ticket.', '请出示改签后的新票。')],
  old_code: [t('Old code', '二维码已失效'), t('Ask for the newest code, or for their document.', '请出示最新的二维码或身份证件。')],
  unpaid: [t('Not paid', '尚未付款')],
  called_off: [t('Called off', '已取消')],
  suspended: [t('Suspended', '已暂停')],
  over: [t('It is over', '已结束'), t('Is this gate set to the right day?', '请确认本检票口所选的日期。')],
  wrong_event: [t('Wrong event', '场次不符')],
  wrong_train: [t('Wrong train', '车次不符')],
  wrong_day: [t('Wrong day', '日期不符')],
  wrong_station: [t('Wrong station', '上车站不符')],
  wrong_gate: [t('Not for this gate', '非本检票口的票'), t('It is for another event, train, day or station.', '场次、车次、日期或上车站不符。')],
  bad_code: [t('Not a ticket', '无效的二维码'), t('Scan it again, or ask for their document.', '请重新扫描，或出示身份证件。')],
  test_code: [t('Test ticket', '测试票'), t('It was made in test mode.', '此票来自测试模式。')],
  other_seller: [t('Another seller’s ticket', '其他售票方的票')],
  no_ticket: [t('No ticket found', '未查到票'), t('Scan the code, or type their document. A ticket’s own number admits nobody.', '请扫描二维码或输入证件号码，票号不能用于检票。')],
  needs_code: [t('Offline: codes only', '离线时只能扫码'), t('Scan their code, or ask a clerk to check the document.', '请扫描二维码，或请售票员核验证件。')],
  not_listed: [t('Not on the list', '名单中没有此证件'), t('If it was bought just now, scan its code.', '如为刚购买的票，请扫描二维码。')],
  no_list: [t('Cannot check', '无法检票'), t('There is no connection, and no list on this device yet.', '网络不通，且本机尚未下载名单。')],
  failed: [t('Cannot check', '无法检票')],
};

/** Staff may want to see a proof for these. @type {Record<string, string>} */
const FARES = {
  child: t('Child', '儿童票'),
  infant: t('Infant', '婴儿票'),
  student: t('Student', '学生票'),
  disability: t('Disability', '残疾优待票'),
  senior: t('Senior', '长者票'),
};

/** @param {string} result */
export const resultName = (result) => RESULTS[result]?.[0] ?? result;

/** @param {{used_at?: string, used_gate?: string}} ticket */
export const whenAndWhere = ({ used_at, used_gate }) => used_at && `${dateTime(used_at)} · ${used_gate}`;

/** @param {any} ticket */
const tripOf = ({ train, from_name, to_name, departs, offer_name, starts }) =>
  train ? `${train} ${from_name} → ${to_name} · ${dateTime(departs)}` : starts && `${offer_name} · ${dateTime(starts)}`;

/** @param {import('./offline.js').Answer & {advice?: string}} answer */
export function answerPanel({ result, ticket = {}, isOffline, advice = RESULTS[result]?.[1] }) {
  const { name, class_name, seat, fare } = ticket ?? {};
  const isYes = result === 'admitted';
  return el(`div.answer.${isYes ? 'yes' : 'no'}`, [
    el('p.verdict', [el('span', isYes ? '✓' : '✕', { 'aria-hidden': 'true' }), resultName(result)]),
    result === 'used' && el('p.lead', [el('span', `${dateTime(ticket.used_at)} ·`), ' ', el('span', ticket.used_gate)]),
    advice && el('p', advice),
    name && el('p.lead', name),
    class_name && el('p', [class_name, seat].filter(Boolean).join(' · ')),
    ticket && result.startsWith('wrong_') && el('p', tripOf(ticket)),
    (FARES[fare] || isOffline) && el('p', [FARES[fare] && el('span.badge.warn', FARES[fare]), isOffline && el('span.badge', t('Checked offline', '离线检票'))]),
  ]);
}

/** @type {AudioContext | undefined} */
let audio;

/** Browsers allow sound only after a tap or a key. */
export function wakeSound() {
  (audio ??= new AudioContext()).resume();
}

/** One high note for yes, and three low ones for no. @param {boolean} isYes */
export function signal(isYes) {
  if (!audio) return;
  navigator.vibrate?.(isYes ? 60 : [150, 70, 150, 70, 150]);
  const volume = new GainNode(audio, { gain: 0.25 });
  volume.connect(audio.destination);
  for (const delay of isYes ? [0] : [0, 0.22, 0.44]) {
    const note = new OscillatorNode(audio, isYes ? { frequency: 1320 } : { frequency: 220, type: 'square' });
    note.connect(volume);
    note.start(audio.currentTime + delay);
    note.stop(audio.currentTime + delay + 0.15);
  }
}
