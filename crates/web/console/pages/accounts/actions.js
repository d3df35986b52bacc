// The access log's actions in words. The English ones are the summaries in the API's description.

import { get } from '../../lib/api.js';
import { roleName, t } from '../../lib/words.js';

/** By route, without its `/v1/`. @type {Record<string, string>} */
const CHINESE = {
  audit: '核查库存与资金',
  'bank/answers': '导入银行回盘',
  'bank/batches': '生成银行批次',
  'bank/batches/{batch}/file': '下载银行批次文件',
  catalog: '上传票务目录',
  'catalog/folder': '上传票务目录',
  'catalog/listing': '编辑票务目录',
  'desk/orders/{id}': '打开订单',
  'desk/orders/{id}/free-document': '解除证件占用',
  'desk/orders/{id}/rename': '更正姓名',
  'desk/orders/{id}/reseat': '调换座位',
  'desk/orders/{id}/resend': '重发消息',
  'desk/orders/{id}/reveal': '显示完整个人信息',
  'desk/orders/{id}/settle-conflict': '处理行程冲突',
  'desk/search': '查找订单',
  'exams/{id}/applications': '查看报名列表',
  'exams/{id}/applications.csv': '导出报名列表',
  'exams/{id}/cards': '打印准考证',
  'exams/{id}/desks': '编排考场座位',
  'exams/{id}/photos': '上传照片',
  'exams/{id}/reviews': '批量审核报名',
  'exams/{id}/sheets': '打印签到表',
  'export/invoices': '导出开票申请',
  'export/ledger': '导出账目',
  'export/manifest': '导出名册',
  'export/payments': '导出收付款',
  'export/tickets': '导出票据',
  'gate/conflicts/{id}/dismiss': '处理检票冲突',
  'gate/list': '下载检票名单',
  'gate/offline-scans': '上传离线检票记录',
  'gate/scans': '检票',
  'identities/displace': '解除证件占用',
  'import/tickets': '导入已售票',
  keys: '发放客户密钥',
  'keys/revoke': '吊销客户密钥',
  'keys/{name}/orders': '代单位下单',
  'offers/{id}/call-off': '取消场次',
  'offers/{id}/pause': '暂停销售',
  'offers/{id}/reinstate': '恢复场次',
  'offers/{id}/release': '放票',
  'offers/{id}/resume': '恢复销售',
  'offers/{id}/suspend': '暂停场次',
  orders: '下单',
  'orders/bulk': '批量下单',
  'orders/{id}': '打开订单',
  'orders/{id}/cancel': '取消或退票',
  'orders/{id}/cancel/quote': '试算退款',
  'orders/{id}/card': '查看准考证',
  'orders/{id}/change': '改签',
  'orders/{id}/change/cancel': '放弃改签',
  'orders/{id}/change/quote': '试算改签',
  'orders/{id}/choices': '查看候补方案',
  'orders/{id}/confirm': '确认付款',
  'orders/{id}/correct': '修改报名',
  'orders/{id}/erase': '删除个人信息',
  'orders/{id}/invoice': '申请发票',
  'orders/{id}/photo': '查看照片',
  'orders/{id}/print': '打印车票或门票',
  'orders/{id}/proof': '查看报名凭证',
  'orders/{id}/receipts': '查看收据',
  'orders/{id}/reissue': '重新签发票码',
  'orders/{id}/review': '审核报名',
  'orders/{id}/ship': '标记发货',
  'orders/{id}/tickets': '查看票码',
  people: '登记无证件人员',
  'people/remove': '注销人员登记',
  reconcile: '对账',
  shifts: '开班',
  'shifts/{id}/cash-up': '交班结账',
  'staff/api-keys': '新建 API 密钥',
  'staff/choose-password': '通过链接设置密码',
  'staff/members': '添加成员',
  'staff/members/{name}': '修改成员',
  'staff/members/{name}/remove': '删除成员或密钥',
  'staff/members/{name}/reset': '重置密码',
  'staff/password': '修改密码',
  'staff/set-up': '创建第一个账号',
  'staff/sign-in': '登录',
  'staff/sign-out': '退出登录',
  'staff/totp': '开始设置两步验证',
  'staff/totp/confirm': '开启两步验证',
  'staff/totp/remove': '关闭两步验证',
  'tasks/{id}': '处理待办',
  'test/clock': '拨快测试时钟',
  'webhooks/{name}/replay': '重发 Webhook 事件',
};

/** @type {Record<string, string>} */
const DETAILS = {
  all_sellers: t('all sellers', '全部售票方'),
  one_seller: t('one seller', '单个售票方'),
  disabled: t('disabled', '停用'),
  enabled: t('enabled', '启用'),
  reset_totp: t('authenticator removed', '解除验证器'),
  dry_run: t('preview only', '仅预览'),
  waive_fee: t('without a fee', '免手续费'),
  paid_by_hand: t('paid by hand', '已人工退款'),
};

/** Gives a function that words an `action`. */
export async function actionWords() {
  const { paths } = await get('/openapi.json');
  return (/** @type {string} */ action) => {
    const [method, route, ...details] = action.split(' ');
    const operations = paths[route] ?? {};
    const english = (operations[method.toLowerCase()] ?? operations.get ?? operations.post)?.summary ?? route;
    return {
      title: t(english, CHINESE[route.replace('/v1/', '')] ?? english),
      details: details.map((word) => DETAILS[word] ?? roleName(word).replace('=', ' ').replaceAll('_', ' ')).join(' · '),
      isView: method === 'VIEW',
    };
  };
}
