// The server reports in English, as to the command line. These are its sentences that a preview or a form shows.

import { isChinese, t } from '../../lib/words.js';

/** @type {Record<string, string>} */
const CAUSES = {
  'the train would not run on that date': '列车当日将不再开行',
  'the class would be gone': '该票档将被删除',
  'the class would change between counted and numbered': '该票档将在对号与不对号之间切换',
  'the capacity would be too small for them': '数量将不足以容纳这些票',
  'their seats would be gone': '其座位将被取消',
  'the train would not serve their stops': '列车将不再停靠其车站',
  'this is required': '此项必填',
  'something else in the catalog has this id; choose another': '该短名已被使用，请换一个',
  'this is not a PNG, JPEG or WebP picture; save it as one': '请上传 PNG、JPEG 或 WebP 图片',
};

/** @type {[RegExp, string][]} */
const FAULTS = [
  [/write a whole number from (\S+) to ([\d,]+).*/, '请填写 $1 至 $2 之间的整数'],
  [/write a time after (sale_opens|the sale opens).*/, '须晚于开售时间'],
  [/write a time before the sale opens.*/, '须早于开售时间'],
  [/write a time no later than starts/, '不得晚于开始时间'],
  [/write a time no earlier than.*/, '不得早于前一阶段的截止时间'],
  [/write from 1 second to 30 days.*/, '须在 1 秒至 30 天之间'],
  [/the class has no size.*/, '请填写该票档的数量，或排数与座位'],
  [/.*give the event a `plan`/, '请先上传座位图'],
  [/no class has seats of the plan.*/, '没有票档使用该座位图，请将某个票档的座位方式设为“按座位图”'],
  [/.* is over ([\d,]+) KiB.*/, '文件超过 $1 KB，请压缩后重试'],
];

const SHARED_SEATS = t(
  'This would have the same rows as another class. Change “First row” in one of them, or, if seats are sold, add the new rows as a class of their own.',
  '排号与另一票档重叠。请修改其中一个的“起始排号”；如已售出座位，可将新增的排另设为一个票档。',
);

/** A fault, or why tickets would lose their places. One that is not known here keeps its English. @param {string} sentence */
export function inLanguage(sentence) {
  if (sentence.includes('share seats; move one with `first_row`')) return SHARED_SEATS;
  if (!isChinese) return sentence.replaceAll('`"', '“').replaceAll('"`', '”').replace(/\b(sale_opens)\b/g, 'the sale opens');
  const [pattern, chinese] = FAULTS.find(([pattern]) => pattern.test(sentence)) ?? [];
  return CAUSES[sentence] ?? (pattern && chinese ? String(sentence.match(pattern)?.[0]).replace(pattern, chinese) : `此项有误：${sentence}`);
}

/** @type {Record<string, string>} */
const WORDS = {
  train: '趟列车', number: '个车次', stop: '个车站', post: '个职位', uncapped: '个不限人数', added: '新增', removed: '删除', changed: '有变动',
  retimed: '时刻调整', renumbered: '车次变更', renamed: '更名', 'with other stops': '停站变化', 'with other dates': '开行日期变化',
  'with other boarding rules': '乘降规则变化', 'with other distances': '里程变化', 'in another station': '所属车站变化',
  'in another time zone': '时区变化', 'with other search names': '搜索名称变化', 'not in the file, still on sale': '不在文件中，仍然开放',
};

/** What the server found inside feeds and lists, which no setting shows. @param {string[]} details */
export function contentsOf(details) {
  const lines = details.filter((line) => /^[\d,]+ (train|stop|post)s?\b(?!: )/.test(line));
  const words = new RegExp(`\\b(${Object.keys(WORDS).join('|')})s?\\b`, 'g');
  return isChinese ? lines.map((line) => line.replace(words, (_, word) => WORDS[word])) : lines;
}
