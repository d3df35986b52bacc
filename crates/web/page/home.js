// The first view: the train search, the buyer's orders, and the events.

/** @type {Listings} */
var listings;

/** @param {string} date @param {number} days */
function addDays(date, days) {
  return new Date(Date.parse(date) + days * 864e5).toISOString().slice(0, 10);
}

/** @param {Trip} trip */
function tripLine(trip) {
  var days = (Date.parse(trip.arrives.slice(0, 10)) - Date.parse(trip.departs.slice(0, 10))) / 864e5;
  return el('div.trip', [
    el('div.row', [el('b.big.grow', hour(trip.departs)), el('b.train', trip.train), el('b.big.grow.end', [hour(trip.arrives), days > 0 && el('sup', '+' + days)])]),
    el('small.row', [el('span', trip.from_name), el('span.end', trip.to_name)])
  ]);
}

/** @param {Journey} journey @param {Class} kind */
function buyJourney(journey, kind) {
  session.journey = journey;
  session.draft['class'] = kind.id;
  save();
  go(['buy', journey.offer, journey.from, journey.to, journey.train]);
}

/** @param {(journey: Journey, kind: Class) => void} choose @param {Journey} journey */
function journeyCard(choose, journey) {
  // Before its sale, a train is listed only if its presale or waiting room is open.
  var isGone = !journey.on_sale && Date.parse(journey.departs) <= now();
  return el('article.card', [tripLine(journey), el('div.grid', journey.classes.map(function (kind) {
    var left = kind.available ? t(kind.available + ' left', '余 ' + kind.available) : t('None right now', '暂时无票');
    return button('choice', [el('small', kind.name), money(kind.price, journey.currency), el('small', isGone ? notOnSale() : left)], choose.bind(null, journey, kind), isGone);
  }))]);
}

/** @param {string} from @param {string} to @param {string} date */
function showJourneys(from, to, date) {
  call('journeys' + between(from, to) + '&date=' + encodeURIComponent(date), {}, function (/** @type {Journeys} */ reply) {
    var heading = el('h2', from + ' → ' + to, { tabindex: -1 });
    fill(byId('journeys'), [
      heading,
      el('div.grid', [-1, 0, 1].map(function (days) {
        var other = addDays(date, days);
        return el('button.choice', day(other), { 'aria-current': !days && 'date', click: function () {
          go(['trains', from, to, other]);
        } });
      })),
      reply.opens_at ? el('p.card', notOnSale(reply.opens_at)) : !reply.journeys.length && el('p.card', t('No direct trains on this day.', '当天没有直达车次。')),
      reply.journeys.map(journeyCard.bind(null, buyJourney))
    ]);
    heading.focus();
    heading.scrollIntoView();
  });
}

/** @param {string} id @param {string} label */
function stationField(id, label) {
  return field(id, label, { required: true, role: 'combobox', autocomplete: 'off', 'aria-expanded': 'false', focus: function () {
    var input = byId(id), before = input.value;
    withScript('stations', function () {
      addSuggestions(input, label, before);
    });
  } });
}

/** @param {() => void} search */
function searchForm(search) {
  return form(el('div.grid', [
    stationField('from', t('From', '出发')),
    stationField('to', t('To', '到达')),
    field('date', t('Date', '日期'), { required: true, type: 'date' })
  ]), t('Search trains', '查询车票'), search);
}

function orderLinks() {
  var numbers = Object.keys(session.orders).reverse();
  return numbers.length > 0 && [el('h2', t('Your orders', '我的订单')), numbers.map(function (number) {
    return el('a.card', [el('b', session.orders[number].title), el('small', number)], { href: link(['order', number]) });
  })];
}

/** @param {string[]} search From, to and date. */
function openHome(search) {
  if (listings) return showHome(search);
  // A holder gets to their order even while the listings are being shed.
  if (orderLinks()) show(t('Buy tickets', '购票'), orderLinks());
  call('listings', {}, function (/** @type {Listings} */ reply) {
    listings = reply;
    setClock(reply.now);
    showHome(search);
  });
}

/** @param {string[]} search From, to and date. */
function showHome(search) {
  var timetable = listings.timetables[0];
  var example = timetable && timetable.example || { from: '', to: '' };
  var draft = session.draft;
  /** @type {Words} */
  var doors = { draw: t('Draw', '抽签'), room: t('Waiting room', '排队入场') };
  draft.from = search[0] || draft.from || example.from;
  draft.to = search[1] || draft.to || example.to;
  // Tomorrow, since today's trains may all have left.
  draft.date = search[2] || draft.date || timetable && addDays(timetable.first_date, Number(timetable.last_date > timetable.first_date));
  show(t('Buy tickets', '购票'), [
    timetable && searchForm(function () {
      go(['trains', read('from'), read('to'), read('date')]);
    }),
    el('div', '', { id: 'journeys' }),
    orderLinks(),
    listings.events.length || draft.event ? el('h2', t('Events', '活动')) : !timetable && el('p.card', t('Nothing is on sale yet.', '暂无在售项目。')),
    (listings.more_events > 0 || Boolean(draft.event)) && form(field('event', t('Event name', '活动名称'), {}), t('Search events', '查找活动'), function () {
      call('listings?q=' + encodeURIComponent(read('event')), {}, function (/** @type {Listings} */ reply) {
        listings = reply;
        showHome([]);
      });
    }),
    listings.events.map(function (event) {
      return el('a.card.row', [
        el('div', [el('b', event.name), el('small', [dateTime(event.starts), ' ', doors[event.door] && el('span.tag', doors[event.door])]), !event.on_sale && el('small', notOnSale(event.sale_opens, event.called_off))]),
        el('div.end', [el('small', t('from', '低至')), money(event.price_from, event.currency)])
      ], { href: link(['buy', event.id]) });
    })
  ]);
  if (timetable && search[2]) showJourneys(search[0], search[1], search[2]);
}
