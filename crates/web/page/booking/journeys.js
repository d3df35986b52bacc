// The trains that a search finds: direct ones, or else those with one change.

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
    return button('choice', [el('small', kind.name), money(kind.price, journey.currency), el('small', isGone ? why : left)], choose.bind(null, journey, kind), isGone);
  }))]);
}

/** @param {string} from @param {string} to @param {string} date */
function showJourneys(from, to, date) {
  var query = between(from, to) + '&date=' + encodeURIComponent(date);
  call('journeys' + query, {}, function (/** @type {Journeys} */ reply) {
    var heading = el('h2', from + ' → ' + to, { tabindex: -1 });
    var connections = el('div');
    fill(byId('journeys'), [
      heading,
      el('div.grid', [-1, 0, 1].map(function (days) {
        var other = addDays(date, days);
        return el('button.choice', day(other), { 'aria-current': !days && 'date', click: function () {
          go(['trains', from, to, other]);
        } });
      })),
      reply.opens_at ? el('p.card', notOnSale(reply.opens_at)) : !reply.journeys.length && el('p.card', t('No direct trains on this day.', '当天没有直达车次。')),
      reply.journeys.map(journeyCard.bind(null, buyJourney)),
      connections
    ]);
    if (!reply.journeys.length && !reply.opens_at) showConnections(connections, query);
    heading.focus();
    heading.scrollIntoView();
  });
}

/** The form asks for the class of the second ride. @param {Connection} connection */
function connectionCard(connection) {
  var first = connection.rides[0], second = connection.rides[1];
  var card = journeyCard(buyJourney, first);
  first.onward = second;
  card.appendChild(el('div.total', [el('p', el('span.tag', t('Change: ', '换乘：') + span(connection.change_seconds))), tripLine(second)]));
  return card;
}

/** @param {HTMLElement} node @param {string} query */
function showConnections(node, query) {
  call('connections' + query, {}, function (/** @type {{connections: Connection[]}} */ reply) {
    fill(node, reply.connections.length > 0 && [
      el('h2', t('With one change', '中转换乘')),
      el('p', el('small', t('Prices are for the first train. Choose the class of the second in the next step.', '所示为第一程票价，第二程席别在下一步选择。'))),
      reply.connections.map(connectionCard)
    ]);
  });
}
