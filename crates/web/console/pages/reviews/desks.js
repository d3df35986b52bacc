// Gives out desks, and prints cards and sign-in sheets.

import { explain, post, url } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { button, card, confirm, empty, notice, stats, table } from '../../lib/ui.js';
import { count, t } from '../../lib/words.js';

explain({ too_few_desks: t('There are too few free desks, so nothing was changed. Add rooms to the exam in the catalog.', '空余座位不足，未作任何更改。请在票务目录中为该考试增加考场。') });

/** @param {HTMLElement} body @param {import('./application.js').Exam} exam */
export function desks(body, { id, rooms }) {
  if (rooms.length === 0) return fill(body, card(null, empty(t('This exam has no rooms yet. They are added to it in the catalog.', '该考试还没有考场，请在票务目录中上传考场表。'))));
  const result = el('div', null, { role: 'status' });

  /** @param {string} title @param {string} text @param {string} verb @param {object} request */
  async function assign(title, text, verb, request) {
    if (!(await confirm(title, text, verb))) return;
    const { assigned, kept, missed, free_desks, doubles } = await post(`/v1/exams/${id}/desks`, request);
    const twice = t('These people applied in several groups, and have several desks for the same time:', '以下考生报考了多个组别，同一时间有多个座位：');
    fill(result, [
      stats([[t('Given a desk', '本次安排'), count(assigned)], [t('Kept their desk', '座位不变'), count(kept)], [t('Desks still free', '剩余座位'), count(free_desks)]]),
      missed > 0 && notice(t(`Applications that changed meanwhile: ${missed}. Do this once more.`, `有 ${missed} 份报名在此期间发生变化，请再执行一次。`), 'warn'),
      doubles.length > 0 && notice([twice, ...doubles].join('\n'), 'warn'),
    ]).scrollIntoView({ block: 'nearest' });
  }
  const about = t('Each registered applicant without a desk gets one at random, and is told. Do this once payment has closed.', '为尚无座位的已缴费考生随机安排座位并通知本人。建议在缴费截止后进行。');
  const assignAll = () => assign(t('Assign desks now?', '现在安排座位？'), about, t('Assign', '安排'), {});
  /** @param {import('./application.js').Room} room */
  const vacate = (room) =>
    assign(t(`Empty ${room.name}?`, `腾空 ${room.name}？`), t('Everybody in it moves to a free desk in another room, is told, and needs a new card.', '该考场的考生将被调往其他考场并收到通知，须重新打印准考证。'), t('Move them', '调整'), { vacate: [room.id] });

  /** @param {string} [room] */
  const papers = (room) =>
    [['cards', t('Admission cards', '准考证')], ['sheets', t('Sign-in sheets', '签到表')]].map(([paper, label]) => el('a.button.small', label, { href: url(`/v1/exams/${id}/${paper}`, { room }), target: '_blank' }));
  const list = table(
    [
      [t('Room', '考场'), ({ name, site }) => [el('b', name), el('small', site)]],
      [t('Desks', '座位数'), (room) => count(room.desks), 'number'],
      [t('Actions', '操作'), (room) => [papers(room.id), button(t('Empty it', '腾空'), () => vacate(room), 'small')], 'actions'],
    ],
    rooms,
  );
  return fill(body, [
    card(t('Desks', '安排座位'), [el('p.muted', about), result], button(t('Assign desks', '安排座位'), assignAll, 'primary')),
    card(t('Print, for all rooms or for one', '打印（全部或单个考场）'), list, papers()),
  ]);
}
