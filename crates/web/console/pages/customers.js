// Institutions, clerks and people without documents, and orders that come as a file.

import { tabbed } from '../lib/tabbed.js';
import { t } from '../lib/words.js';
import { keys } from './customers/keys.js';
import { people } from './customers/people.js';
import { bulkOrders, oldTickets } from './customers/uploads.js';

/** @param {HTMLElement} view @param {string[]} args */
export default (view, [current]) =>
  tabbed(view, { title: t('Customers', '客户'), base: ['customers'], current }, [
    ['keys', t('Keys', '密钥'), keys],
    ['people', t('Without documents', '无证件登记'), people],
    ['bulk', t('Group orders', '团体下单'), bulkOrders],
    ['import', t('Old system', '旧系统导入'), oldTickets],
  ]);
