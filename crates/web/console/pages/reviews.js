// The exam office: applications, desks and papers.

import { get } from '../lib/api.js';
import { el, fill } from '../lib/dom.js';
import { go, seller } from '../lib/session.js';
import { tabbed } from '../lib/tabbed.js';
import { empty, heading } from '../lib/ui.js';
import { t } from '../lib/words.js';
import { desks } from './reviews/desks.js';
import { applications } from './reviews/list.js';
import { fromFile } from './reviews/verdicts.js';

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [id, current]) {
  const title = t('Applications', '报名审核');
  /** @type {import('./reviews/application.js').Exam[]} */
  const exams = seller() ? (await get('/v1/exams', { seller: seller() })).exams : [];
  const chosen = exams.find((exam) => exam.id === id) ?? exams[0];
  if (!chosen) return fill(view, [heading(title), empty(t('This seller has no exam.', '该售票方没有考试。'))]);
  const exam = { ...(await get(`/v1/exams/${chosen.id}`)), ...chosen };
  const options = exams.map(({ id, name }) => el('option', name, { value: id, selected: id === exam.id }));
  const actions = exams.length > 1 && el('select', options, { 'aria-label': t('Exam', '考试'), change: ({ target }) => go('reviews', target.value) });
  return tabbed(view, { title, note: exam.name, actions, base: ['reviews', exam.id], current }, [
    ['waiting', t('To review', '待审核'), (body) => applications(body, exam, 'submitted')],
    ['all', t('All', '全部'), (body) => applications(body, exam, '')],
    ['file', t('Review in Excel', '表格审核'), (body) => fromFile(body, exam)],
    ['desks', t('Desks and cards', '考场与准考证'), (body) => desks(body, exam)],
  ]);
}
