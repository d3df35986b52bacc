// Sets a new secret, by a code that goes to the orders' phone or e-mail address.

/** Puts any refusal beside one field. @param {string} id @returns {(problem: Problem) => void} */
function reportAt(id) {
  return function (problem) {
    markError(problem.field === 'secret' ? 'new.secret' : id, explain(problem).replace(/^\S+:\s/, ''));
  };
}

/** @param {HTMLElement} node @param {string} contact @param {{challenge: string, test_code?: string}} sent */
function askForCode(node, contact, sent) {
  session.draft['new.secret'] = [4, 4, 4].map(randomText).join('-');
  session.draft['new.code'] = '';
  fill(node, form([
    el('p', t('A code is on its way to ' + contact + '.', '验证码已发送至 ' + contact + '。')),
    sent.test_code && el('p.test', [t('Test mode sends nothing. The code is ', '测试模式不发送，验证码：'), el('b', sent.test_code)]),
    el('div.grid', [
      field('new.code', t('Code', '验证码'), { required: true, inputmode: 'numeric', autocomplete: 'one-time-code' }),
      field('new.secret', t('New secret', '新订单密码'), { required: true, autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' })
    ]),
    el('small', t('It opens all orders with this contact. Their old secrets stop working.', '此联系方式下的所有订单将改用新密码，旧密码失效。')),
    button('link', t('Ask for another code', '重新获取验证码'), function () {
      fill(node, recoveryForm());
      byId('lost').focus();
    })
  ], t('Set the new secret', '设置新密码'), function () {
    var secret = read('new.secret');
    call('recoveries/finish', { body: { challenge: sent.challenge, code: read('new.code'), secret: secret }, failed: reportAt('new.code') }, function (reply) {
      if (!reply.orders.length) return notify(el('p', t('No order has this phone or e-mail address.', '此手机或邮箱下没有订单。')));
      // The next form must not offer the secret that was just revoked.
      session.draft.secret = secret;
      openFound(secret, reply.orders);
    });
  }));
  byId('new.code').focus();
}

function recoveryForm() {
  var node = el('div');
  return fill(node, form(field('lost', t('Phone or e-mail on the order', '订单上的手机或邮箱'), { required: true, autocapitalize: 'off' }), t('Send a code', '获取验证码'), function () {
    var contact = read('lost');
    /** @type {Words} */
    var body = { language: t('en', 'zh') };
    body[/@/.test(contact) ? 'email' : 'phone'] = contact;
    call('recoveries', { body: body, once: true, failed: reportAt('lost') }, askForCode.bind(null, node, contact));
  }));
}
