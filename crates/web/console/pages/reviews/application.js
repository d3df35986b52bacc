// One application, with its photo and answers, and what can be done with it.

import { post, send } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, fields, form, select } from '../../lib/form.js';
import { badge, button, dialog, facts, messageOf, notice } from '../../lib/ui.js';
import { dateTime, day, documentTypes, money, orderStatus, t } from '../../lib/words.js';
import { verdictForm, verdictsFor } from './verdicts.js';

/** @typedef {{id: string, name: string, site: string, desks: number}} Room */
/** @typedef {{id: string, name: string, rooms: Room[], currency: string, questions: {id: string, label: string, type: string}[]}} Exam */
/**
 * @typedef {{order: string, status: string, reason: string | null, corrections: number, post_name: string, name: string, document_type: string, document: string,
 *   phone: string | null, email: string | null, received_at: string, corrected_at: string | null, fee: string, fee_waived: boolean, has_photo: boolean,
 *   room: string | null, desk: number | null, answers: Record<string, string> | null}} Application
 */

/** @param {string} status @returns {[string, string]} */
export const stage = (status) => (status === 'held' ? [t('Approved, fee due', '已通过，待缴费'), 'warn'] : status === 'paid' ? [t('Registered', '报名成功'), 'good'] : orderStatus(status));

/** @param {Exam} exam @param {Application} application */
export const deskOf = ({ rooms }, { room, desk }) => room && `${rooms.find(({ id }) => id === room)?.name ?? room} · ${t(`desk ${desk}`, `${desk} 号`)}`;

/** A picture cannot say that the console asks for it, so it is fetched. @param {Application} application */
function portrait({ order, name }) {
  const frame = el('div.portrait');
  send(`/v1/orders/${order}/photo`)
    .then(async (response) => {
      const src = URL.createObjectURL(await response.blob());
      fill(frame, el('img', null, { src, alt: t(`Photo of ${name}`, `${name} 的照片`), load: () => URL.revokeObjectURL(src) }));
    })
    .catch((error) => fill(frame, el('small.error', messageOf(error))));
  return frame;
}

/** @param {string} type @param {string | undefined} answer */
function inWords(type, answer) {
  if (!answer) return '—';
  if (type === 'yes_no') return answer === 'yes' ? t('Yes', '是') : t('No', '否');
  return type === 'date' ? day(answer) : answer;
}

/** @param {Exam} exam @param {Application} application @param {() => void} done */
function deskForm({ id, rooms }, { order, room }, done) {
  const content = fields([
    select('room', t('Room', '考场'), rooms.map(({ id, name }) => [id, name]), { value: room }),
    field('desk', t('Desk', '座位号'), { type: 'number', min: 1, max: 9999, placeholder: t('First free', '首个空位') }),
  ]);
  const move = (/** @type {Record<string, string>} */ { room, desk }) => post(`/v1/exams/${id}/desks`, { order, room, desk: Number(desk) || null }).then(done);
  return el('details', [el('summary', t('Choose their desk', '指定座位')), form(content, t('Give this desk', '安排座位'), move, { look: '' })]);
}

/** Says whether it was changed. @param {Exam} exam @param {Application} own @returns {Promise<boolean | undefined>} */
export const openApplication = (exam, own) =>
  dialog(own.name, (close) => {
    const decide = (/** @type {object} */ verdict) => post(`/v1/orders/${own.order}/review`, { ...verdict, corrections: own.corrections }).then(() => close(true));
    const person = facts([
      [t('Status', '状态'), badge(...stage(own.status))],
      [t('Post', '职位'), own.post_name],
      [Object.fromEntries(documentTypes())[own.document_type] ?? t('Document', '证件'), own.document],
      [t('Phone', '手机号'), own.phone],
      [t('E-mail', '邮箱'), own.email],
      [t('Received', '提交时间'), dateTime(own.received_at)],
      [t('Corrected', '修改时间'), own.corrected_at && dateTime(own.corrected_at)],
      [t('Fee', '报名费'), own.fee_waived ? t('Waived', '已免缴') : money(own.fee, exam.currency)],
      [t('Desk', '座位'), deskOf(exam, own)],
    ]);
    const verdicts = verdictsFor(own.status);
    return [
      // A screen reader starts here, and a phone does not scroll past the photo.
      el('div.applicant', [own.has_photo && portrait(own), person], { tabindex: -1, autofocus: true }),
      exam.questions.length > 0 && el('div.answers', facts(exam.questions.map(({ id, label, type }) => [label, inWords(type, own.answers?.[id])]))),
      own.reason && notice(t('Reason given: ', '审核意见：') + own.reason, 'warn'),
      own.status === 'paid' && exam.rooms.length > 0 && deskForm(exam, own, () => close(true)),
      verdicts.length > 0 ? verdictForm(verdicts, decide) : button(t('Close', '关闭'), () => close()),
    ];
  });
