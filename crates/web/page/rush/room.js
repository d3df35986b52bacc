// The waiting room. The place is a ticket that the tab keeps, so a reload loses nothing.

var OFFER_REFRESH_MS = 30000;

/** @param {Offer} offer */
function joinsByPhone(offer) {
  return has(offer.needs, 'pass') && (has(offer.needs, 'phone_token') || !offer.identify_by.some(has.bind(null, ['document', 'registration'])));
}

/** @param {Door} door @param {Turn} turn */
function keepTurn(door, turn) {
  door.turn = turn;
  door.askAt = Date.now() + (turn.retry_after_ms || 0);
  save();
}

/** Keeps the place that someone on the form has, or gets one. @param {Door} door @param {() => void} then */
function joinRoom(door, then) {
  var body = door.body;
  /** @type {object[]} */
  var joiners = joinsByPhone(door.offer) ? [{ phone_token: body.phone_token }] : body.attendees.map(function (person) {
    return { document: person.document };
  });
  var keys = joiners.map(function (joiner) {
    return JSON.stringify(joiner);
  });
  var isAdmitted = door.turn && door.turn.pass;
  if (door.turn && has(keys, door.joiner) && (isAdmitted || door.code === body.presale_code)) return then();
  if (keys[0] === '{}') return markError('attendees[0].document.number', t('The waiting room needs one document.', '排队需要填写一位的证件。'));
  var joining = JSON.parse(keys[0]);
  joining.presale_code = body.presale_code;
  if (joining.document) {
    joining.name = body.attendees[0].name;
    joining.identity_token = body.attendees[0].identity_token;
  }
  call('rooms/' + encodeURIComponent(body.offer) + '/join', { body: joining, failed: function (problem) {
    problem.field = problem.field && 'attendees[0].' + problem.field;
    refusedAtDoor(door, problem);
  } }, function (turn) {
    door.joiner = keys[0];
    door.code = body.presale_code;
    door.question = undefined;
    keepTurn(door, turn);
    then();
  });
}

/** @param {Turn} turn */
function peopleAhead(turn) {
  // The server gives the least that there are: at least n is more than n - 1.
  if (!turn.more_ahead) return String(turn.ahead);
  return turn.ahead ? t('more than ', '超过 ') + (turn.ahead - 1) : t('being counted', '正在统计');
}

/** @param {Door} door @param {Turn} turn @param {boolean} isStale */
function showPlace(door, turn, isStale) {
  var offer = door.offer;
  var heldBack = offer.classes.filter(function (kind) {
    return kind.held_back > 0;
  });
  var isSoldOut = !turn.left && !turn.held && !heldBack.length;
  show(isSoldOut ? t('Sold out', '已售完') : t('Waiting room', '排队入场'), [
    el('div.card', [
      el('b', offer.name),
      turn.ahead === null ? countdown(t('Opens in', '距开售'), turn.opens_at) : !isSoldOut && line(t('People ahead of you', '前方人数'), el('b.big', peopleAhead(turn))),
      line(t('Tickets left', '余票'), el('b', String(turn.left))),
      turn.held > 0 && line(t('Unpaid, may come back', '未支付，可能退回'), el('b', String(turn.held))),
      !turn.left && heldBack.map(function (kind) {
        return el('small', kind.name + ' · ' + (kind.next_wave_at ? nextWave(kind.next_wave_at) : t('Some are held back', '部分票暂未放出')));
      }),
      isStale && el('p.held', t('No news just now. Your place is kept, and this page goes on asking.', '暂未收到更新。排位仍保留，页面会继续查询。'))
    ]),
    el('div.card.note', isSoldOut ? t('Every ticket is paid for. One comes back only if it is refunded, so there is little point in waiting. You stay in line while this page is open.', '所有票均已售出并支付，只有退票才会有余票，不建议继续等待。页面打开期间仍在排队。') : [
      offer.paused && el('p', t('The sale is paused. Nobody is let in until it goes on.', '销售已暂停，恢复后继续放行。')),
      turn.ahead === null && el('p', t('All who are here at the opening are put in random order. Being earlier gains nothing.', '开售前到场的人随机排序，早到没有优势。')),
      turn.ahead !== null && turn.ahead >= turn.left + turn.held && turn.ahead > 0 && el('p', t('There are no more tickets on sale than people ahead of you, so you may not get one.', '前方人数已不少于在售票数，您可能买不到。')),
      el('p', has(offer.needs, 'quiz') ? t('At your turn you answer one question, and your order is placed.', '轮到您时，回答一道题即可下单。') : t('At your turn, your order is placed for you.', '轮到您时将自动提交订单。')),
      el('small', t('Keep this page open. Reloading keeps your place, and more tabs do not help.', '请保持页面打开。刷新不会丢失排位，多开页面也不会更快。'))
    ]),
    isSoldOut ? el('p', el('a', t('Leave the room', '离开排队'), { href: '#' })) : backToForm(door)
  ]);
}

/** @param {Door} door */
function waitInRoom(door) {
  var shown = '';
  var refreshAt = 0;
  /** @param {boolean} isStale */
  function render(isStale) {
    var turn = door.turn;
    if (!turn || turn.pass) return;
    var text = JSON.stringify([turn.ahead, turn.more_ahead, turn.left, turn.held, door.offer, isStale]);
    if (text !== shown) showPlace(door, turn, isStale);
    shown = text;
    // Only the offer says whether a room that stands still is paused, or has more to come.
    if ((!turn.left || turn.ahead === 0 || door.offer.paused) && Date.now() > refreshAt) {
      refreshAt = Date.now() + OFFER_REFRESH_MS;
      call(offerPath(door.body.offer, door.trip), { quiet: true }, function (/** @type {Offer} */ offer) {
        door.offer.classes = offer.classes;
        door.offer.paused = offer.paused;
        render(false);
      });
    }
  }
  function ask() {
    call('rooms/' + encodeURIComponent(door.body.offer) + '/turn', { quiet: true, body: { ticket: door.turn && door.turn.ticket }, failed: function (problem) {
      if (!problem.undecided) {
        door.turn = undefined;
        return refusedAtDoor(door, problem);
      }
      render(true);
      timer = setTimeout(ask, scatter(problem.wait || 3));
    } }, function (/** @type {Turn} */ turn) {
      keepTurn(door, turn);
      if (turn.pass) return passDoor(door);
      render(false);
      timer = setTimeout(ask, turn.retry_after_ms);
    });
  }
  render(false);
  // A reload asks no sooner than the page would have.
  timer = setTimeout(ask, Math.min((door.askAt || 0) - Date.now(), door.turn && door.turn.retry_after_ms || 0));
}
