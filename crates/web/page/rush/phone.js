// Verifies a phone by a one-time code. The device remembers one such phone.

var PHONE_KEY = 'onsale-phone';
/** @type {VerifiedPhone | undefined} */
var verifiedPhone;
try {
  verifiedPhone = JSON.parse(localStorage.getItem(PHONE_KEY) || '');
} catch (_) {
  // None yet.
}

/** @param {VerifiedPhone} [phone] */
function keepPhone(phone) {
  verifiedPhone = phone;
  try {
    if (phone) localStorage.setItem(PHONE_KEY, JSON.stringify(phone));
    else localStorage.removeItem(PHONE_KEY);
  } catch (_) {
    // Without storage, it lasts until a reload.
  }
}

/** @param {string} id @param {{ phone: string }} known */
function isPhoneIn(id, known) {
  return (session.draft[id] || '').replace(/[\s()-]/g, '') === known.phone.replace(/[\s()-]/g, '');
}

/** The token for the phone in this field. @param {string} id */
function phoneToken(id) {
  return verifiedPhone && isPhoneIn(id, verifiedPhone) && Date.parse(verifiedPhone.expires_at) > now() ? verifiedPhone.token : undefined;
}

/** @param {string} id */
function sendCode(id) {
  var phone = read(id);
  if (!phone) return markError(id, t('Please fill this in.', '请填写此项。'));
  call('phones/send-code', { body: { phone: phone }, once: true, failed: function (problem) {
    problem.field = id;
    report(problem);
  } }, function (reply) {
    session.challenge = { phone: phone, token: reply.challenge, testCode: reply.test_code };
    session.draft.sms = '';
    save();
    showPhoneStep(id);
    if (byId('sms')) byId('sms').focus();
  });
}

/** @param {string} id @param {() => void} [then] */
function checkCode(id, then) {
  var challenge = session.challenge;
  if (!challenge || !read('sms')) return markError('sms', t('Please fill this in.', '请填写此项。'));
  var phone = challenge.phone;
  call('phones/verify', { body: { challenge: challenge.token, code: read('sms') }, failed: function (problem) {
    problem.field = 'sms';
    report(problem);
  } }, function (reply) {
    keepPhone({ phone: phone, token: reply.phone_token, expires_at: reply.expires_at });
    session.challenge = undefined;
    session.draft.sms = '';
    save();
    if (showPhoneStep(id) && then) then();
  });
}

/** @param {string} id @returns {Content} */
function phoneStep(id) {
  var challenge = session.challenge;
  if (phoneToken(id)) {
    return el('div.row', [el('b.paid', t('✓ Verified on this device', '✓ 已在本机验证')), button('link', t('Forget it', '清除'), function () {
      keepPhone();
      showPhoneStep(id);
    })]);
  }
  if (!challenge || !isPhoneIn(id, challenge)) {
    return [
      button('second', t('Send a code', '获取验证码'), sendCode.bind(null, id)),
      el('small', t('You can verify before the sale opens. This device remembers it for 30 days.', '开售前即可验证，本机 30 天内有效。'))
    ];
  }
  return [
    challenge.testCode && el('p.test', [t('Test mode sends nothing. The code is ', '测试模式不发短信，验证码：'), el('b', challenge.testCode)]),
    field('sms', t('Code from the text message', '短信验证码'), { inputmode: 'numeric', autocomplete: 'one-time-code' }),
    el('div.row', [button('second', t('Verify', '验证'), checkCode.bind(null, id, undefined)), button('link', t('Send another', '重新发送'), sendCode.bind(null, id))])
  ];
}

/** Returns whether the field is still there. @param {string} id */
function showPhoneStep(id) {
  if (!byId(id + '-step')) return false;
  markError(id, '');
  fill(byId(id + '-step'), phoneStep(id));
  return true;
}

/** @param {string} id @param {HTMLElement} phoneField */
function withVerification(id, phoneField) {
  if (verifiedPhone && !session.draft[id]) {
    session.draft[id] = /** @type {HTMLInputElement} */ (phoneField.querySelector('input')).value = verifiedPhone.phone;
  }
  phoneField.addEventListener('input', showPhoneStep.bind(null, id));
  return el('div', [phoneField, el('div', phoneStep(id), { id: id + '-step' })]);
}
