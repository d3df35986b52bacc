// The gate at work.

import { el, fill } from '../../lib/dom.js';
import { field, form } from '../../lib/form.js';
import { keepFresh, link } from '../../lib/session.js';
import { badge, button, card, heading, linkButton, messageOf, notice, table, toast } from '../../lib/ui.js';
import { count, dateTime, day, hour, t } from '../../lib/words.js';
import { answerPanel, resultName, signal, wakeSound, whenAndWhere } from './answer.js';
import { watch } from './camera.js';
import { Checker } from './checker.js';
import { conflicts, keepPage, unsent } from './device.js';
import { timeBy } from './offline.js';

const SYNC_PAUSE_MS = 3000;
/** A yes must not be taken for the next person's. */
const YES_MS = 8000;
const NO_MS = 60_000;
const CODE_DIGITS = 200;
const LONGEST_DOCUMENT = 40;

const waitingPanel = (/** @type {string} */ text) => el('div.answer', el('p.lead', text));
const readyPanel = () => waitingPanel(t('Ready for the next ticket', '请扫描下一张票'));

/** A code may follow something that was half typed. @param {string} text */
function shownBy(text) {
  const plain = text.normalize('NFKC').trim();
  return plain.length > LONGEST_DOCUMENT ? { code: plain.slice(-CODE_DIGITS) } : { document: { number: plain } };
}

/** @param {Checker} checker @param {number} waiting @param {boolean} isKept */
function statusLine({ isOnline, hasLists, lists }, waiting, isKept) {
  const [[list], rows] = [lists, lists.flatMap(({ rows }) => [...rows.values()])];
  const [inside, awaited] = ['used', undefined].map((state) => rows.filter(({ refusal }) => refusal === state).length);
  const tally = t(`: ${count(inside)} in, ${count(awaited)} to come`, `：已入场 ${count(inside)}，未入场 ${count(awaited)}`);
  const readiness = isKept ? t('Ready to work offline', '可离线检票') : t('Works offline until the page is closed', '不关闭本页即可离线检票');
  return [
    isOnline ? badge(t('Online', '在线'), 'good') : badge(t('Offline', '离线'), 'warn'),
    waiting > 0 && badge(t(`${count(waiting)} not sent yet`, `${count(waiting)} 条记录待上传`), 'warn'),
    el('span.muted', hasLists ? [isOnline && `${readiness} · `, t(`List of ${hour(list.now)}`, `名单更新于 ${hour(list.now)}`), tally] : t('No list for offline use yet', '尚未下载离线名单')),
  ];
}

/** @param {any[]} found @param {() => unknown} onCleared */
function conflictCard(found, onCleared) {
  const clear = button(t('Clear', '清除'), () => conflicts.remove(found).then(onCleared), 'small');
  const rows = table(
    [
      [t('Problem', '问题'), (one) => [badge(resultName(one.cause), 'bad'), el('small', whenAndWhere(one))]],
      [t('Let in', '放行时间'), ({ at }) => dateTime(at)],
      [t('Ticket', '票号'), ({ ticket }) => ticket],
    ],
    found,
  );
  const note = t('These people were let in offline, and should not have been. The office sees them too.', '以下入场发生在离线期间，本不应放行。后台也能看到这些记录。');
  return card(t('Conflicts', '冲突记录'), [el('p.muted', note), rows], clear);
}

/** A scanner types wherever the focus is. @param {HTMLElement} view @param {HTMLInputElement} input */
function catchKeys(view, input) {
  addEventListener('keydown', function onKey({ key, ctrlKey, metaKey, target }) {
    if (!view.isConnected) return removeEventListener('keydown', onKey);
    wakeSound();
    if (/^\w$/.test(key) && !ctrlKey && !metaKey && !(target instanceof HTMLSelectElement)) input.focus();
  });
}

/** @param {(code: string) => unknown} onCode */
function cameraControls(onCode) {
  const place = el('div.camera');
  const label = () => (place.firstChild ? t('Stop the camera', '关闭摄像头') : t('Use the camera', '用摄像头扫码'));
  const redraw = () => fill(toggle, label());
  /** @type {HTMLElement} */
  const toggle = button(label(), () => {
    const video = !place.firstChild && el('video', null, { playsinline: true, 'aria-hidden': 'true' });
    fill(place, video);
    redraw();
    if (!video) return;
    watch(video, onCode)
      .catch((error) => toast(messageOf(error), 'bad'))
      .finally(() => (video.remove(), redraw()));
  });
  return { place, toggle };
}

/** @param {HTMLElement} view @param {import('./device.js').Setup} setup */
export async function scanView(view, { place, title, starts }) {
  const checker = await Checker.open(place);
  const [status, warnings, reports] = [el('p.status'), el('div'), el('div')];
  const panel = el('div', readyPanel(), { 'aria-live': 'assertive' });
  let [isKept, drawnConflicts] = [false, 0];

  async function drawStatus() {
    const [waiting, found] = await Promise.all([unsent.count(), conflicts.all()]);
    const isAhead = checker.hasLists && starts.every((time) => time.slice(0, 10) > timeBy(checker.lists[0]).slice(0, 10));
    fill(status, statusLine(checker, waiting, isKept));
    fill(warnings, [
      isAhead && notice(t(`This is not today, but on ${day(starts[0])}.`, `所选的不是今天，而是 ${day(starts[0])}。`), 'warn'),
      checker.trouble && notice([t('Syncing failed: ', '同步失败：'), checker.trouble], 'warn'),
    ]);
    if (found.length !== drawnConflicts) fill(reports, found.length > 0 && conflictCard(found, drawStatus));
    drawnConflicts = found.length;
  }

  /** @param {import('./offline.js').Shown} shown */
  async function check(shown) {
    fill(panel, waitingPanel(t('Checking…', '正在核验…')));
    const answer = await checker.check(shown).catch((error) => ({ result: 'failed', advice: messageOf(error) }));
    const [node, isYes] = [answerPanel(answer), answer.result === 'admitted'];
    fill(panel, node);
    signal(isYes);
    setTimeout(() => node.replaceWith(readyPanel()), isYes ? YES_MS : NO_MS);
    await drawStatus();
  }

  const entry = field('shown', t('Scan a ticket, or type a document’s number', '扫描二维码，或输入证件号码'), { autocapitalize: 'characters', spellcheck: 'false', enterkeyhint: 'go' });
  const input = /** @type {HTMLInputElement} */ (entry.querySelector('input'));
  // Not awaited, so that the form takes the next scan at once.
  const submit = () => {
    if (input.value.trim()) check(shownBy(input.value));
    input.value = '';
  };
  // Some scanners send no Enter.
  input.addEventListener('input', () => input.value.length === CODE_DIGITS && /^\d+$/.test(input.value) && submit());
  const camera = cameraControls((code) => check({ code: code.slice(0, 2 * CODE_DIGITS) }));

  fill(view, [
    heading(title, linkButton(t('Change', '更改'), link('gate', 'choose'), 'small'), [place.gate, starts.length === 1 && ` · ${dateTime(starts[0])}`]),
    status,
    warnings,
    el('div.working', [panel, card(null, [camera.place, form(entry, t('Check', '检票'), submit, { more: camera.toggle })])]),
    reports,
  ]);
  view.addEventListener('click', wakeSound);
  catchKeys(view, input);
  // On a phone that would bring up the keyboard.
  if (matchMedia('(pointer: fine)').matches) input.focus();
  await drawStatus();
  keepPage().then((could) => (isKept = could), () => (isKept = Boolean(navigator.serviceWorker?.controller))).then(drawStatus);
  keepFresh(view, SYNC_PAUSE_MS, () => checker.sync().then(drawStatus), (error) => toast(messageOf(error), 'bad'));
}
