// The first view: the train search, the buyer's orders, the events and the exams.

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
  var eventSearch = el('div');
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
    listings.events.length || draft.event ? el('h2', t('Events', '活动')) : !timetable && !listings.exams[0] && el('p.card', t('Nothing is on sale yet.', '暂无在售项目。')),
    eventSearch,
    listings.events.map(function (event) {
      return el('a.card.row', [
        el('div', [el('b', event.name), el('small', [dateTime(event.starts), ' ', doors[event.door] && el('span.tag', doors[event.door])]), !event.on_sale && el('small', notOnSale(event.sale_opens, event.called_off))]),
        el('div.end', [el('small', t('from', '低至')), money(event.price_from, event.currency)])
      ], { href: link(['buy', event.id]) });
    }),
    listings.exams[0] && el('h2', t('Exams', '考试报名')),
    listings.exams.map(function (exam) {
      return el('a.card', [el('b', exam.name), el('small', dateTime(exam.starts)), !exam.on_sale && el('small', notOnSale(exam.sale_opens))], { href: link(['exam', exam.id]) });
    })
  ]);
  if (listings.more_events || draft.event) withScript('booking', function () {
    fill(eventSearch, eventSearchForm());
  });
  if (timetable && search[2]) withScript('booking', function () {
    showJourneys(search[0], search[1], search[2]);
  });
}
