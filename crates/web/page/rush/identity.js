// Has the identity service verify people, and lets an owner clear their document.

/** Adds a token to each attendee who has a document.
 * @param {Form} body @param {() => void} then */
function verifyAttendees(body, then) {
  (function next(index) {
    var person = body.attendees[index];
    if (!person) return then();
    var key = JSON.stringify([person.name, person.document]);
    person.identity_token = session.identities[key];
    if (person.identity_token || !person.document || person.document.type === 'registration') return next(index + 1);
    call('identities/verify', { body: { name: person.name, document: person.document }, failed: function (problem) {
      if (problem.code === 'identity_mismatch') problem.field = 'document.number';
      reportAbout('attendees[' + index + ']')(problem);
    } }, function (reply) {
      session.identities[key] = reply.identity_token;
      save();
      next(index);
    });
  })(0);
}

/** @param {string} offer @param {string[]} trip */
function showOwner(offer, trip) {
  var back = el('p', el('a', t('Back to the form', '返回订单'), { href: link(['buy', offer].concat(trip)) }));
  /** @param {{ displaced: number }} reply */
  function tell(reply) {
    var count = reply.displaced;
    show(count ? t('Your document is free', '已解除占用') : t('Nothing was ended', '没有可撤销的订单'), [el('p.card', count ?
      t('Unpaid orders of others that were ended: ' + count + '. You can order now.', '已撤销他人的 ' + count + ' 个未支付订单，现在可以下单。') :
      t('The order on this document is your own, or is paid. If it is not yours, ask the seller’s staff.', '此证件的订单是您本人的，或已支付。如非本人购买，请联系售票方工作人员。')
    ), back]);
  }
  function displace() {
    var claim = readPerson('owner');
    claim.phone_token = phoneToken('owner.phone');
    claim.evidence = read('owner.evidence') || undefined;
    call('identities/verify', { body: claim, once: true, failed: reportAbout('owner') }, function (reply) {
      // The secret spares the buyer's own orders.
      call('identities/displace', { secret: session.draft.secret, body: { identity_token: reply.identity_token, offer: offer } }, tell);
    });
  }

  ['.name', '.document.type', '.document.number'].forEach(function (part) {
    session.draft['owner' + part] = session.draft['owner' + part] || session.draft['attendees[0]' + part];
  });
  show(t('Reclaim your document', '解除证件冒用'), [form([
    el('p', t('Show that the document is yours, and other people’s unpaid orders and draw entries on it end. Paid orders stay, as do those with the secret on your form.', '证明您是证件本人后，他人用此证件下的未支付订单和抽签报名将被撤销。已支付的订单，以及订单密码与您所填相同的订单不受影响。')),
    el('div.grid', personFields('owner', true, ['document'])),
    el('h2', t('Proof: one is enough', '本人证明（任选其一）')),
    el('div.grid', [
      withVerification('owner.phone', field('owner.phone', t('Phone registered in your name', '本人实名手机'), { type: 'tel', autocomplete: 'tel' })),
      field('owner.evidence', t('or a receipt from the identity service', '或身份核验凭证'), { autocomplete: 'off', autocapitalize: 'off' })
    ]),
    testMode && el('p.test', t('In test mode, the receipt test-owner will do.', '测试模式下，凭证可填 test-owner。'))
  ], t('Verify and reclaim', '核验并解除'), displace), back]);
}
