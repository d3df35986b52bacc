// A debit: the buyer's account and consent, and the wait for the bank.

/** @param {Order} order @param {(order: Order) => void} take */
function bankForm(order, take) {
  var draft = session.draft;
  var consent = el('input', '', { type: 'checkbox', id: 'consent', 'aria-describedby': 'consent-error', change: function () {
    markError('consent', '');
  } });
  draft.holder = draft.holder || draft['contact.name'];
  draft.bank = draft.bank || draft['contact.bank'];
  draft.account = draft.account || draft['contact.account'];
  return [el('h2', methodName('bank')), form([
    el('p', t('Your tickets are kept until the bank answers, which can take days. They are valid only once it has paid.', '银行答复前将为您保留所占的票，可能需要几天。扣款成功后票才有效。')),
    el('div.grid', [
      field('holder', t('Account holder', '户名'), { required: true, autocomplete: 'name' }),
      field('bank', t('Bank', '开户银行'), { required: true }),
      field('account', t('Account number', '账号'), { required: true, autocomplete: 'off', spellcheck: 'false' })
    ]),
    el('label.card.row', [consent, el('span.grow', [t('I hold this account, and allow the seller to debit it once, with ', '本人是该账户的持有人，同意售票方从中一次性扣款 '), money(order.total, order.currency)])]),
    el('small.error', '', { id: 'consent-error' })
  ], t('Agree to the debit', '同意扣款'), function () {
    if (!byId('consent').checked) return markError('consent', t('Please tick this to allow the debit.', '请勾选以同意扣款。'));
    callOrder(order.order, '/confirm', { body: { method: 'bank', holder: read('holder'), bank: read('bank'), account: read('account') } }, function () {
      draft.account = '';
      save();
      callOrder(order.order, '', {}, take);
    });
  })];
}

/** @param {Order} order @param {(order: Order) => void} take */
function bankWait(order, take) {
  return [
    el('div.card.note', [
      el('b', t('Waiting for the bank', '等待银行扣款')),
      el('p', t('You have agreed to a debit. Please keep enough money in the account.', '您已同意代扣，请保持账户余额充足。')),
      el('p', t('The tickets are released unless the bank has paid by ', '扣款截止时间（逾期未扣款则释放所占的票）：') + dateTime(order.pay_by || ''))
    ], { role: 'status' }),
    el('details', [
      el('summary', t('Pay now instead', '改为立即支付')),
      el('small', t('If the bank takes the money as well, that is refunded.', '若银行也已扣款，多付的款项将退回。')),
      methodChooser(order, take)
    ])
  ];
}
