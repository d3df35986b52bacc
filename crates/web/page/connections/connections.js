// What a search offers when it finds no direct train: the time of the sale, or journeys with one change.

/** @param {HTMLElement} node @param {string} query @param {string} [opens] When the day's trains go on sale. */
function showNoTrains(node, query, opens) {
  var connections = el('div');
  fill(node, opens ? beforeTrains(opens) : [el('p.card', t('No direct trains on this day.', '当天没有直达车次。')), connections]);
  if (!opens) showConnections(connections, query);
}

/** The order form has the same fields, and so shows what is typed here. @param {string} opens */
function beforeTrains(opens) {
  var note = el('div.card.note');
  call('time', {}, function (reply) {
    setClock(reply.now);
    fill(note, [opening(opens), at(opens, route) && el('small', t('The trains appear here by themselves.', '开售后将自动显示车次。'))]);
  });
  return [
    note,
    el('fieldset.card', [
      el('b', t('Get ready', '提前填写')),
      el('small', t('What you type here is on the form when you choose a train.', '在此填写的信息会自动带入订单。')),
      el('div.grid', [personFields('attendees[0]', false), field('contact.phone', t('Phone', '手机'), { type: 'tel', autocomplete: 'tel' })])
    ], { 'aria-label': t('Get ready', '提前填写') })
  ];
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
