// The ways out when too few places are left: a change of seat on the way, and the waitlist.

/** What the server last said was sold out, which is newer than the form's counts.
 * @type {{kind: OfferClass, changesSeats: boolean} | undefined} */
var shortage;

function placesWanted() {
  return ordering.paths.filter(function (path) {
    return ordering.fare(path) !== 'infant';
  }).length;
}

function isShort() {
  return ordering.kind.available < placesWanted() || !!shortage && shortage.kind === ordering.kind;
}

function canChangeSeats() {
  if (shortage && shortage.kind === ordering.kind) return shortage.changesSeats;
  return ordering.kind.available_with_seat_change >= placesWanted();
}

/** The order's page offers the others too. */
function prepayMethod() {
  return testMode ? 'test' : ordering.offer.methods.filter(function (method) {
    return method !== 'bank' && method !== 'cash';
  })[0];
}

/** A tick counts only for the offer that it was made for. @param {string} id */
function isTicked(id) {
  return session.draft[id] === ordering.offer.offer;
}

/** @param {string} id @param {Content} content */
function tickBox(id, content) {
  return el('label.card.row', [el('input', '', { type: 'checkbox', id: id, checked: isTicked(id), click: function () {
    session.draft[id] = byId(id).checked ? ordering.offer.offer : '';
    save();
    ordering.update();
    byId(id).focus();
  } }), content]);
}

function otherClasses() {
  return ordering.offer.classes.filter(function (kind) {
    return kind !== ordering.kind && !kind.wheelchair;
  });
}

function waysOut() {
  var offer = ordering.offer;
  var mayWait = offer.waitlist && offer.on_sale && !(offer.draw && offer.draw.stage === 'open') && !!prepayMethod();
  return isShort() && [
    canChangeSeats() && tickBox('change_seats', el('span.grow', [
      el('b', t('Change seats on the way', '接受途中换座')),
      el('small', t('No one seat is free all the way. You stay on this train, and your ticket says where to move.', '没有全程空闲的座位。无需下车，票面会注明在哪一站换座。'))
    ])),
    mayWait && tickBox('waitlist', el('span.grow', [
      el('b', t('Join the waitlist', '候补购票')),
      el('small', t('You prepay, and get tickets in turn as they come back. If none do, all your money goes back.', '先预付票款，有票时按顺序兑现；未兑现则全额退款。'))
    ])),
    mayWait && isTicked('waitlist') && waitlistFields()
  ];
}

/** Those that the buyer has ticked. */
function otherTrains() {
  return (session.trains || []).filter(function (journey) {
    return isTicked('waitlist:' + journey.offer);
  });
}

/** @param {Journey} journey */
function trainBox(journey) {
  var kind = journey.classes.filter(function (one) {
    return one.id === ordering.kind.id;
  })[0];
  return kind && journey.offer !== ordering.offer.offer && tickBox('waitlist:' + journey.offer, [
    el('span.grow', [el('b', journey.train + ' ' + hour(journey.departs) + '–' + hour(journey.arrives)), el('small', day(journey.departs))]),
    money(kind.price, journey.currency)
  ]);
}

/** @param {Journey[]} journeys A day's. They come after those that are ticked already. */
function listOtherTrains(journeys) {
  /** @type {string[]} */
  var offers = [];
  session.trains = otherTrains().concat(journeys).filter(function (journey) {
    return !has(offers, journey.offer) && offers.push(journey.offer);
  });
  save();
  fill(byId('ticked'), '');
  return session.trains.map(trainBox).filter(Boolean);
}

function waitlistFields() {
  var offer = ordering.offer, trip = currentLink().slice(2);
  return [
    (otherClasses()[0] || trip[0]) && el('fieldset', [
      el('legend', t('These would also do', '也可接受')),
      el('p', el('small', t('You prepay the dearest, and get any difference back.', '按最高票价预付，多付部分退回。'))),
      otherClasses().map(function (kind) {
        return tickBox('waitlist:' + kind.id, [el('span.grow', kind.name), money(kind.price, offer.currency)]);
      }),
      trip[0] && [
        trainFinder('others', t('Other trains, on this day', '其他车次的日期'), offer.starts.slice(0, 10), trip, listOtherTrains),
        el('div', otherTrains().map(trainBox), { id: 'ticked' })
      ]
    ]),
    field('waitlist.until', t('Give up waiting at (optional)', '候补截止时间（选填）'), { type: 'datetime-local' }),
    el('p', el('small', t('In local time there. Without it, you wait until the sale closes.', '按当地时间。不填则候补至停售。')))
  ];
}

/** @param {Form} body */
function addWaysOut(body) {
  var until = read('waitlist.until');
  /** @param {string} id */
  function isOn(id) {
    return !!byId(id) && byId(id).checked;
  }
  if (isOn('change_seats')) body.change_seats = true;
  if (!isOn('waitlist')) return;
  /** @type {object[]} */
  var options = otherClasses().filter(function (kind) {
    return isOn('waitlist:' + kind.id);
  }).map(function (kind) {
    return { 'class': kind.id };
  });
  otherTrains().forEach(function (journey) {
    if (isOn('waitlist:' + journey.offer)) options.push({ offer: journey.offer, from: journey.from, to: journey.to, train: journey.train });
  });
  // The offer's time ends in its zone's offset.
  body.waitlist = { method: prepayMethod(), options: options, until: until ? until.slice(0, 16) + ':00' + ordering.offer.starts.slice(19) : undefined };
}

/** @param {Problem} problem A `sold_out`. */
function offerWaysOut(problem) {
  if (!byId('ways')) return;
  shortage = { kind: ordering.kind, changesSeats: !!problem.seat_change_at };
  ordering.update();
  var first = byId('change_seats') || byId('waitlist');
  if (!first) return;
  first.focus();
  // The notice covers the top of the screen.
  scrollBy(0, first.getBoundingClientRect().top - innerHeight / 2);
}
