// The pages, in the order of the menu. The server decides what a role may do; this only hides what would be refused.

import { t } from './lib/words.js';

/** @typedef {{name: string, title: string, roles: string[], group: string}} Section */

/** @param {string} group @param {[string, string, string[]][]} pages @returns {Section[]} */
const group = (group, pages) => pages.map(([name, title, roles]) => ({ name, title, roles, group }));

export const sections = [
  ...group(t('Selling', '销售'), [
    ['sale', t('Live sale', '销售实况'), ['sales', 'finance']],
    ['catalog', t('Catalog', '票务目录'), ['sales']],
    ['counter', t('Counter', '售票窗口'), ['clerk', 'finance']],
    ['gate', t('Gate', '检票'), ['gate', 'clerk']],
  ]),
  ...group(t('People', '服务'), [
    ['orders', t('Orders', '订单'), ['sales', 'finance', 'clerk']],
    ['tasks', t('To do', '待办'), ['sales', 'finance']],
    ['reviews', t('Applications', '报名审核'), ['reviewer']],
    ['customers', t('Customers', '客户'), ['sales']],
  ]),
  ...group(t('Money', '财务'), [
    ['reports', t('Reports', '报表'), ['sales', 'finance']],
    ['bank', t('Bank', '银行'), ['finance']],
  ]),
  ...group(t('Settings', '设置'), [
    ['team', t('Team', '成员'), []],
    ['messages', t('Messages', '消息'), []],
    ['privacy', t('Privacy', '隐私'), []],
    ['log', t('Access log', '操作日志'), []],
    ['account', t('My account', '我的账号'), ['sales', 'finance', 'reviewer', 'clerk', 'gate']],
  ]),
];
