// Changes tickets to another class, date or train, once the buyer has seen the difference.

/** @param {Order} order */
function showChange(order) {
  pickTickets(order, t('Change tickets', '改签'), t('Go on', '下一步'), function (tickets) {
    (tickets[0].train ? chooseTrain : chooseEvent)(order, tickets);
  });
}

/** @param {Order} order @param {Ticket[]} tickets @param {Content} choices */
function showChoices(order, tickets, choices) {
  show(t('Change to what?', '改签到'), [el('div.card', tickets.map(function (ticket) {
    return el('p.row', [ticketLabel(ticket), money(ticket.price, order.currency)]);
  })), choices, backToOrder(order)]);
}

/** @param {Order} order @param {Ticket[]} tickets */
function chooseTrain(order, tickets) {
  var draft = session.draft;
  var found = el('div');
  /** @param {Journey} journey @param {Class} kind */
  function choose(journey, kind) {
    var wish = { offer: journey.offer, 'class': kind.id, from: journey.from, to: journey.to, train: journey.train };
    quoteChange(order, tickets, wish, [datedTrip(journey), el('b', kind.name)]);
  }
  function search() {
    call('journeys' + journeysQuery(read('from'), read('to'), read('date')), {}, function (/** @type {Journeys} */ reply) {
      var none = reply.opens_at ? notOnSale(reply.opens_at) : t('No direct trains on this day.', '当天没有直达车次。');
      fill(found, reply.journeys.length ? reply.journeys.map(journeyCard.bind(null, choose)) : el('p.card', none));
    });
  }
  draft.from = tickets[0].from_name;
  draft.to = tickets[0].to_name;
  draft.date = tickets[0].departs.slice(0, 10);
  showChoices(order, tickets, [searchForm(search), found]);
  search();
}

/** @param {Order} order @param {Ticket[]} tickets */
function chooseEvent(order, tickets) {
  var classes = el('div');
  /** @param {Offer} offer @param {OfferClass} kind */
  function classButton(offer, kind) {
    var isTheirs = tickets.every(function (ticket) {
      return ticket.offer === offer.offer && ticket['class'] === kind.id;
    });
    return el('div.grid', button('choice', [el('b', kind.name), money(kind.price, offer.currency), isTheirs ? el('small', t('Yours now', '当前的票')) : stock(kind)], function () {
      quoteChange(order, tickets, { offer: offer.offer, 'class': kind.id }, [el('b', offer.name), el('small', dateTime(offer.starts)), el('b', kind.name)]);
    }, isTheirs));
  }
  /** @param {string} id */
  function listClasses(id) {
    fill(classes, '');
    call(offerPath(id, []), {}, function (/** @type {Offer} */ offer) {
      if (id !== read('change.event')) return;
      fill(classes, offer.changes || id !== tickets[0].offer ? offer.classes.map(classButton.bind(null, offer)) : el('p.card.note', t('Tickets cannot be changed.', '不可改签。')));
    });
  }
  callOrder(order.order, '/choices', {}, function (/** @type {Choices} */ choices) {
    /** @type {Words} */
    var dates = {};
    dates[tickets[0].offer] = dateTime(tickets[0].starts) + ' · ' + tickets[0].offer_name;
    choices.events.forEach(function (event) {
      dates[event.offer] = dateTime(event.starts) + ' · ' + event.name;
    });
    session.draft['change.event'] = tickets[0].offer;
    showChoices(order, tickets, el('div.card', [field('change.event', t('Date', '场次'), { change: function () {
      listClasses(read('change.event'));
    } }, dates), el('h2', t('Class', '类别')), classes]));
    listClasses(tickets[0].offer);
  });
}

/** @param {Order} order @param {Ticket[]} tickets @param {ChangeWish} wish @param {Content} target In words.
 * @param {Problem} [problem] Why they are asked again. */
function quoteChange(order, tickets, wish, target, problem) {
  var began = visit;
  wish.tickets = ticketNumbers(tickets);
  wish.due = undefined;
  callOrder(order.order, '/change/quote', { body: wish }, function (/** @type {ChangeQuote} */ quote) {
    var due = Number(quote.due);
    if (began !== visit) return;
    if (!quote.tickets.length) return notify(el('p', t('That is what you have already.', '与当前的票相同。')));
    show(t('Confirm the change', '确认改签'), [form([
      target,
      quote.tickets.map(function (made) {
        var old = tickets[ticketNumbers(tickets).indexOf(made.replaces)];
        return [el('small.total', old.name), money(old.price, quote.currency), ' → ', money(made.price, quote.currency)];
      }),
      el('div.total', [
        sumLine(t('Fee on the difference', '差价手续费'), quote.fee, quote.currency),
        line(due < 0 ? t('You get back', '应退金额') : t('Difference to pay', '应补差价'), moneyOrNothing(quote.due.replace('-', ''), quote.currency))
      ]),
      el('small', due > 0 ? t('The new places are held for you, and your old tickets stay valid until you pay.', '将为您保留新票，支付前原票仍然有效。') : t('Your old tickets end at once. This cannot be undone.', '原票将立即失效，无法恢复。'))
    ], t('Agree and change', '同意并改签'), function () {
      wish.due = quote.due;
      agree(order, '/change', wish, quoteChange.bind(null, order, tickets, wish, target));
    }), button('link', t('Choose another', '重新选择'), (tickets[0].train ? chooseTrain : chooseEvent).bind(null, order, tickets)), backToOrder(order)]);
    if (problem) report(problem);
  });
}
