// The trains that a search finds.

/** @param {Trip} trip */
function tripLine(trip) {
  var days = (Date.parse(trip.arrives.slice(0, 10)) - Date.parse(trip.departs.slice(0, 10))) / 864e5;
  return el('div.trip', [
    el('div.row', [el('b.big.grow', hour(trip.departs)), el('b.train', trip.train), el('b.big.grow.end', [hour(trip.arrives), days > 0 && el('sup', '+' + days)])]),
    el('small.row', [el('span', trip.from_name), el('span.end', trip.to_name)])
  ]);
}

/** @param {Trip} trip */
function datedTrip(trip) {
  return [el('p', day(trip.departs)), tripLine(trip)];
}

/** @param {string} from @param {string} to @param {string} date */
function journeysQuery(from, to, date) {
  return between(from, to) + '&date=' + encodeURIComponent(date);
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
  var isGone = !journey.on_sale && (journey.called_off || journey.suspended || Date.parse(journey.departs) <= now());
  var why = journey.suspended ? t('Suspended', '停运') : notOnSale(null, journey.called_off);
  return el('article.card', [tripLine(journey), el('div.grid', journey.classes.map(function (kind) {
    var left = kind.uncapped ? t('Available', '有票') : kind.available ? t(kind.available + ' left', '余 ' + kind.available) : kind.available_with_seat_change ? t('With a seat change', '需途中换座') : t('None right now', '暂时无票');
    return button('choice.row', [el('span.grow', kind.name), el('small', isGone ? why : left), money(kind.price, journey.currency)], choose.bind(null, journey, kind), isGone);
  }))]);
}

/** @param {string} from @param {string} to @param {string} date */
function showJourneys(from, to, date) {
  var query = journeysQuery(from, to, date);
  call('journeys' + query, {}, function (/** @type {Journeys} */ reply) {
    var heading = el('h2', from + ' → ' + to, { tabindex: -1 });
    var none = el('div');
    fill(byId('journeys'), [
      heading,
      el('div.grid.days', [-1, 0, 1, 2, 3].map(function (days) {
        var other = addDays(date, days);
        return el('button.choice', [el('small', dateWords(other, { weekday: 'short' })), el('b', other.slice(8))], { 'aria-label': day(other), 'aria-current': !days && 'date', click: function () {
          go(['trains', from, to, other]);
        } });
      })),
      reply.opens_at && reply.journeys[0] && el('p.card', notOnSale(reply.opens_at)),
      reply.journeys.map(journeyCard.bind(null, buyJourney)),
      none
    ]);
    if (!reply.journeys[0]) withScripts([!!reply.opens_at && 'opening', 'connections'], function () {
      showNoTrains(none, query, reply.opens_at);
    });
    heading.focus();
    heading.scrollIntoView();
  });
}
