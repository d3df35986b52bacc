// Each kind of sale from the first page to its end, in both languages, with only the keyboard.

import assert from 'node:assert/strict';
import { see, seeTitle, upload } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { story } from '../support/story.js';

const MOST_TABS = 120;

/** Tab has to reach it. */
async function reach(page, target) {
  await target.waitFor();
  for (let tabs = 0; tabs < MOST_TABS; tabs++) {
    if (await target.evaluate((node) => node.matches(':focus'))) return;
    await page.keyboard.press('Tab');
  }
  assert.fail(`the keyboard does not reach ${target}`);
}

function buyer(page, language) {
  const t = (english, chinese) => (language === 'zh' ? chinese : english);
  async function use(target) {
    await reach(page, target);
    await page.keyboard.press('Enter');
  }
  async function type(label, text) {
    await reach(page, page.getByLabel(label, { exact: typeof label === 'string' }).first());
    await page.keyboard.type(text);
  }
  const press = (name) => use(page.getByRole('button', { name, exact: true }));
  return {
    t,
    use,
    type,
    press,
    check: (step) => checkLooks(page, `${language} ${step}`),
    follow: (name) => use(page.getByRole('link', { name }).first()),
    async introduce() {
      await type(t('Name', '姓名'), t('Chen Mei', '陈梅'));
      await type(t('Document number', '证件号码'), t('E12345678', '11010519491231002X'));
    },
    givePhone: () => type(t('Phone', '手机'), '13800138000'),
    async pay(title = t('Paid', '已支付')) {
      await press(t('Pay', '支付'));
      await press(t('Pretend to pay', '模拟支付'));
      await seeTitle(page, title);
    },
  };
}

const WALKS = {
  async train({ t, use, press, introduce, givePhone, pay, check }, page) {
    await check('home');
    await press(t('Search trains', '查询车票'));
    await page.getByRole('article').first().waitFor();
    await check('trains');
    await use(page.getByRole('button', { name: 'Second' }).first());
    await introduce();
    await givePhone();
    await check('train form');
    await press(t('Place order', '提交订单'));
    await seeTitle(page, t('Held for you', '待支付'));
    await check('train held');
    await pay();
    await page.getByRole('img', { name: t('QR code', '二维码') }).waitFor();
    await check('train ticket');
  },
  async concert({ t, follow, press, introduce, givePhone, pay, check }, page) {
    await follow('Aurora Live, Shanghai');
    await press(t('Choose seats on the map', '在线选座'));
    await reach(page, page.getByRole('button', { name: 'A-1-1', exact: true }));
    for (const key of ['ArrowRight', 'ArrowDown', 'Space']) await page.keyboard.press(key);
    await introduce();
    await givePhone();
    await check('concert form');
    await press(t('Place order', '提交订单'));
    await pay();
    await page.getByRole('img', { name: t('QR code', '二维码') }).waitFor();
    assert.match(await page.getByRole('article').innerText(), /A-2-2/);
    await check('concert ticket');
  },
  async 'flash sale'({ t, follow, press, type, givePhone, pay, check }, page) {
    await follow('Kettle');
    await page.getByRole('timer').waitFor();
    await type(t('Name', '姓名'), t('Chen Mei', '陈梅'));
    await type(t('Address', '收货地址'), t('8 Binjiang Road', '江城市滨江路 8 号'));
    await givePhone();
    await press(t('Send a code', '获取验证码'));
    await type(t('Code from the text message', '短信验证码'), await page.locator('.test b').innerText());
    await check('goods form');
    await press(t('Place order', '提交订单'));
    await pay();
    await see(page, t('Not shipped yet', '待发货'));
    await check('goods paid');
  },
  async exam({ t, follow, press, type, introduce, givePhone, pay, check }, page, server) {
    await follow('Civil Service Exam');
    await follow('Auditor');
    await introduce();
    await reach(page, page.getByLabel('Highest degree'));
    await page.keyboard.press('ArrowDown');
    await type(/Subject/, 'Law');
    // The order of a date's parts is the system's.
    await page.getByLabel('Date of graduation').fill('2024-06-30');
    await reach(page, page.getByLabel('another post?'));
    await page.keyboard.press('ArrowDown');
    await reach(page, page.getByLabel(t('Photo', '照片')));
    await upload(page, t('Photo', '照片'), 300, 420);
    await see(page, t('Uploaded', '已上传'));
    await givePhone();
    await check('exam form');
    await press(t('Place order', '提交订单'));
    await seeTitle(page, t('Submitted', '已提交'));
    await server.asStaff(`/v1/orders/${await page.locator('.key').first().innerText()}/review`, { verdict: 'approve', corrections: 0 });
    await pay(t('Registered', '报名成功'));
    await check('exam paid');
  },
};

// So both sizes of screen are walked too.
const DEVICES = { zh: { locale: 'zh-CN' }, en: { viewport: { width: 1280, height: 800 } } };

for (const [language, device] of Object.entries(DEVICES)) {
  for (const [sale, walk] of Object.entries(WALKS)) {
    story(`${sale}, in ${language}, by keyboard`, async ({ page, server }) => {
      await page.goto('/');
      await walk(buyer(page, language), page, server);
    }, device);
  }
}
