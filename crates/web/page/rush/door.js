// The steps from a filled-in form to its order: phone, identity, waiting room, quiz.

/** @param {Offer} offer */
function needsPhone(offer) {
  return has(offer.needs, 'phone_token') || joinsByPhone(offer);
}

/** @param {Offer} offer */
function finalAction(offer) {
  return offer.draw && offer.draw.stage === 'open' ? t('Enter the draw', '报名抽签') : t('Place order', '提交订单');
}

/** @param {Door} door */
function passTime(door) {
  return door.turn && door.turn.pass && countdown(t('Your turn lasts', '入场剩余时间'), door.turn.expires_at);
}

/** @param {Door} door */
function formLink(door) {
  return link(['buy', door.body.offer].concat(door.trip));
}

/** @param {Door} door */
function backToForm(door) {
  return el('p', el('a', t('Change my details', '修改信息'), { href: formLink(door) }));
}

/** @param {Door} [door] */
function roomIntro(door) {
  if (door && door.turn) {
    return el('div.card.note', passTime(door) || t('Your place is kept, as long as its document or phone stays on the form. Go back to the room so as not to miss your turn.', '只要排队所用的证件或手机不变，排位仍保留。请尽快返回排队，以免错过。'));
  }
  return el('div.card.note', [
    el('b', t('This sale has a waiting room', '本场需排队入场')),
    el('p', t('Fill in the form first, then wait for your turn. All who join before the opening have the same chance.', '请先填好信息再排队。开售前加入的人机会相同。'))
  ]);
}

/** What a door adds to the form. @param {Offer} offer */
function doorParts(offer) {
  var door = session.doors[offer.offer];
  var turn = door && door.turn;
  var action = has(offer.needs, 'quiz') ? t('Go on to the question', '下一步：答题') : finalAction(offer);
  if (has(offer.needs, 'pass') && !(turn && turn.pass)) action = turn ? t('Back to the waiting room', '返回排队') : t('Join the waiting room', '开始排队');
  return {
    action: action,
    intro: [
      offer.draw && drawIntro(offer, offer.draw),
      has(offer.needs, 'pass') && roomIntro(door),
      has(offer.needs, 'phone_token') && el('p.card.note', t('The contact’s phone has to be verified by a code, below.', '联系人手机需在下方通过短信验证。')),
      has(offer.needs, 'identity_token') && el('p.card.note', t('Each name and document is checked with an identity service when you send the form.', '提交时将通过身份核验服务核对每位的姓名和证件。')),
      has(offer.needs, 'presale_code') && el('div.card.note', [
        el('p', offer.presale_opens ? t('With a presale code, you can buy from ', '凭预售码可提前购买：') + dateTime(offer.presale_opens) : t('This sale is for holders of a code.', '本场需凭预售码购买。')),
        field('presale_code', t('Presale code', '预售码'), { required: !offer.presale_opens, autocomplete: 'off', spellcheck: 'false' })
      ])
    ],
    /** @param {HTMLElement} phoneField */
    withCode: function (phoneField) {
      return needsPhone(offer) ? withVerification('contact.phone', phoneField) : phoneField;
    }
  };
}

/** @param {Offer} offer @param {Form} body */
function approach(offer, body) {
  var began = visit;
  var door = session.doors[offer.offer] = session.doors[offer.offer] || {};
  function enterDoor() {
    save();
    if (began === visit) location.replace(link(['door', offer.offer].concat(door.trip)));
  }
  function verified() {
    if (began !== visit) return;
    if (has(offer.needs, 'pass')) return joinRoom(door, enterDoor);
    door.turn = undefined;
    if (has(offer.needs, 'quiz')) enterDoor();
    else sendForm(door);
  }

  door.offer = offer;
  door.body = body;
  door.trip = currentLink().slice(2);
  body.presale_code = read('presale_code') || undefined;
  body.phone_token = phoneToken('contact.phone');
  if (needsPhone(offer) && !body.phone_token) {
    if (byId('sms')) checkCode('contact.phone', approach.bind(null, offer, body));
    else markError('contact.phone', t('Please verify this phone with a code first.', '请先用验证码验证此手机。'));
  } else if (has(offer.needs, 'identity_token')) verifyAttendees(body, verified);
  else verified();
}

/** @param {Door} door */
function sendForm(door) {
  door.body.pass = door.turn && door.turn.pass;
  place(door.body, refusedAtDoor.bind(null, door));
}

/** Drops what no longer serves, and tells the buyer where they can mend it. @param {Door} door @param {Problem} problem */
function refusedAtDoor(door, problem) {
  var code = problem.code;
  var view = currentLink()[0];
  if (/^pass_/.test(code)) door.turn = door.question = undefined;
  if (code === 'identity_unverified') session.identities = {};
  if (code === 'phone_unverified' && door.body.phone_token) keepPhone();
  if (/^code_/.test(code)) problem.field = 'presale_code';
  save();
  if (view === 'buy') return refusedOnForm(problem);
  if (view !== 'door' || problem.undecided || code === 'quiz_wrong' || problem.opens_at) return report(problem);
  if (code === 'quiz_invalid' || code === 'quiz_used') return askQuestion(door, problem);
  carried = problem;
  location.replace(formLink(door));
}

/** @param {Door} door */
function passDoor(door) {
  if (has(door.offer.needs, 'quiz')) return showQuiz(door);
  show(t('It is your turn', '轮到您了'), [form([el('b', door.offer.name), passTime(door)], finalAction(door.offer), sendForm.bind(null, door)), backToForm(door)]);
  sendForm(door);
}

/** @param {string} offer @param {string[]} trip */
function showDoor(offer, trip) {
  var door = session.doors[offer];
  if (!door || !door.turn && (has(door.offer.needs, 'pass') || !has(door.offer.needs, 'quiz'))) location.replace(link(['buy', offer].concat(trip)));
  else if (door.turn && !door.turn.pass) waitInRoom(door);
  else passDoor(door);
}
