// An order's receipts, to read or print, and the request for an invoice.

/** The server's printable page takes the secret, which no link may carry. So it is fetched, and its receipts are shown here.
 * @param {string} page */
function printedReceipts(page) {
  var main = new DOMParser().parseFromString(page.slice(page.indexOf('<main')), 'text/html');
  return Array.prototype.map.call(main.querySelectorAll('article'), function (receipt) {
    receipt.className = 'card receipts';
    return receipt;
  });
}

/** @param {Invoice} invoice */
function invoiceCard(invoice) {
  return el('div.card.note', [
    el('p', t('You asked for an invoice on ', '已申请发票：') + dateTime(invoice.requested_at)),
    [invoice.title, invoice.tax_id, invoice.email].map(function (detail) {
      return detail && el('p', el('b', detail));
    }),
    el('small', t('The seller issues it, and can correct these details.', '发票由售票方开具，如需更正请联系售票方。'))
  ], { role: 'status' });
}

/** @param {Order} order @param {HTMLElement} node Where the form is. */
function invoiceForm(order, node) {
  return form(el('div.grid', [
    field('title', t('Company or person', '发票抬头'), { required: true, autocomplete: 'organization' }),
    field('tax_id', t('Tax number (for a company)', '纳税人识别号（单位填写）'), { autocomplete: 'off', spellcheck: 'false' }),
    field('email', t('E-mail (optional)', '收票邮箱（选填）'), { type: 'email', autocomplete: 'email' })
  ]), t('Ask for an invoice', '申请发票'), function () {
    var body = { title: read('title'), tax_id: read('tax_id') || undefined, email: read('email') || undefined };
    callOrder(order.order, '/invoice', { body: body }, function (/** @type {Invoice} */ invoice) {
      fill(node, invoiceCard(invoice));
    });
  });
}

/** @param {Order} order */
function showReceipts(order) {
  var invoicing = el('div');
  callOrder(order.order, '/receipts?language=' + t('en', 'zh'), { accept: 'text/html' }, function (page) {
    var receipts = /** @type {Content[]} */ (printedReceipts(page));
    show(t('Receipt and invoice', '收据与发票'), [receipts.length ? [
      receipts,
      button('second', t('Print or save', '打印或保存'), function () {
        print();
      }),
      el('div.screen', [el('h2', t('Invoice (fapiao)', '发票')), invoicing])
    ] : el('p.card', t('There is no receipt, since no tickets have been paid for.', '没有已付款的票，因此没有收据。')), backToOrder(order)]);
    if (receipts.length) callOrder(order.order, '/receipts', {}, function (/** @type {{invoice: Invoice | null}} */ reply) {
      fill(invoicing, reply.invoice ? invoiceCard(reply.invoice) : invoiceForm(order, invoicing));
    });
  });
}
