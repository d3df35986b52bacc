// The first view: the train search, the buyer's orders, the events and the exams.

/** The page comes with them, unless they are too long. @type {Listings} */
var listings = JSON.parse(String(byId('listings').textContent));
var listedAt = Date.now();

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

/** @param {string} title @param {HTMLElement[]} cards @param {Content} [intro] */
function shelf(title, cards, intro) {
  return (cards[0] || intro) && [el('h2', title), intro, el('div.grid', cards)];
}

function orderLinks() {
  return shelf(t('Your orders', '我的订单'), Object.keys(session.orders).reverse().map(function (number) {
    return el('a.card', [el('b', session.orders[number].title), el('small', number)], { href: link(['order', number]) });
  }));
}

/** @param {string} view @param {Listed} item */
function listedCard(view, item) {
  /** @type {Words} */
  var doors = { draw: t('Draw', '抽签'), room: t('Waiting room', '排队入场') };
  var door = doors[item.door || ''];
  var opens = Date.parse(item.sale_opens || '');
  // This tab, or a cache before it, may have kept the listings since before the opening.
  var hasOpened = opens < now() && opens > listedAt + clockOffset - 6e4;
  return el('a.card.row', [
    item.poster ? picture('tile', item.poster) : el('span.tile', [el('small', dateWords(item.starts, { month: 'short' })), el('b.big', item.starts.slice(8, 10))], { 'aria-hidden': true }),
    el('div.grow', [
      el('b', item.name),
      el('small', dateTime(item.starts)),
      !item.on_sale && !hasOpened && el('small.held', notOnSale(item.sale_opens, item.called_off)),
      item.price_from && el('small', [t('from ', ''), money(item.price_from, item.currency), t(' ', ' 起 '), door && el('span.tag', door)])
    ])
  ], { href: link([view, item.id]) });
}

/** @param {string[]} search From, to and date. */
function loadListings(search) {
  call('listings?q=' + encodeURIComponent(read('event')), {}, function (/** @type {Listings} */ reply) {
    listings = reply;
    brand();
    showHome(search);
  });
}

/** @param {string[]} search From, to and date. */
function showHome(search) {
  var title = t('Buy tickets', '购票');
  if (!listings) {
    // A holder gets to their order even while the listings are being shed.
    if (orderLinks()) show(title, orderLinks());
    return loadListings(search);
  }
  var timetable = listings.timetables[0];
  var example = timetable && timetable.example || { from: '', to: '' };
  var draft = session.draft;
  var more = loadListings.bind(null, []);
  draft.from = search[0] || draft.from || example.from;
  draft.to = search[1] || draft.to || example.to;
  // Tomorrow, since today's trains may all have left.
  draft.date = search[2] || draft.date || timetable && addDays(timetable.first_date, Number(timetable.last_date > timetable.first_date));
  show(title, [
    timetable && searchForm(function () {
      go(['trains', read('from'), read('to'), read('date')]);
    }),
    timetable && search[2] ? el('div', '', { id: 'journeys' }) : [
      orderLinks(),
      shelf(t('Events', '活动'), listings.events.map(listedCard.bind(null, 'buy')), !!(listings.more_events || draft.event) && form(field('event', t('Event name', '活动名称')), t('Search events', '查找活动'), more)) ||
        !timetable && !listings.exams[0] && el('p.card', t('Nothing is on sale yet.', '暂无在售项目。')),
      listings.more_events > 0 && listings.events.length < 100 && button('second', t('More events', '更多活动'), more),
      shelf(t('Exams', '考试报名'), listings.exams.map(listedCard.bind(null, 'exam')))
    ]
  ]);
  if (byId('journeys')) showJourneys(search[0], search[1], search[2]);
}
