// What some orders tell besides: a place on the waitlist, a delivery, a discount, changes of seat, the seller's notices.

/** @param {Order} order @param {WaitlistEntry} entry */
function waitlistNews(order, entry) {
  return el('div.card.note', [
    entry.in_line ? [
      !!order.place && line(t('Your place in line', '当前排位'), el('b.big', String(order.place))),
      el('p', t('You have prepaid. When tickets come back and it is your turn, they are yours with no further step.', '已预付。有票且轮到您时将自动出票，无需操作。')),
      order.lapses_at && el('small', t('If none come by ' + dateTime(order.lapses_at) + ', or you cancel, all your money goes back.', dateTime(order.lapses_at) + ' 前未兑现或您取消候补，将全额退款。'))
    ] : [
      el('b', t('Prepay to join the line', '预付后开始排队')),
      sumLine(t('To prepay', '预付款'), entry.prepay, order.currency)
    ],
    entry.options.length > 1 && entry.options.map(function (option) {
      var place = entry.in_line && !!option.place && t(' · no. ' + option.place, ' · 第 ' + option.place + ' 位');
      return el('p.row', [el('span', [option.train && option.train + ' ', option.class_name, place]), money(option.total, order.currency)]);
    })
  ], { role: 'status' });
}

/** @param {Order} order @param {Delivery} delivery */
function deliveryNews(order, delivery) {
  // The answer to the form leaves the address out.
  var address = delivery.address || session.draft.address;
  return (delivery.shipped_at || order.status === 'paid' || order.status === 'held') && el('div.card', [
    line(t('Delivery', '配送'), el('span.tag', delivery.shipped_at ? t('Shipped', '已发货') : order.status === 'held' ? t('Ships once paid', '支付后发货') : t('Not shipped yet', '待发货'))),
    el('p', address),
    delivery.shipped_at && el('small', dateTime(delivery.shipped_at)),
    delivery.tracking && line(t('Tracking number', '运单号'), el('span.hash', delivery.tracking))
  ]);
}

/** @param {Order} order */
function bookingNews(order) {
  return [order.waitlist && waitlistNews(order, order.waitlist), order.delivery && deliveryNews(order, order.delivery)];
}

/** @param {Ticket} ticket @param {string} currency */
function ticketNotes(ticket, currency) {
  var until = ticket.free_refund_until;
  /** @type {Words} */
  var notices = {
    retimed: t('The time has changed. The new one is above.', '时间已调整，以上为新时间。'),
    reseated: t('The seller has given you another place.', '售票方已为您调整席位。'),
    suspended: t('This is suspended. While it is, a refund has no fee.', '已暂停（停运），期间可免费退票。'),
    reinstated: t('This was suspended, and now takes place again.', '此前暂停，现已恢复。'),
    related: t('The seller has changed another ticket of this order.', '此订单中的其他票已被售票方调整。'),
    connection_lost: t('A new time leaves too little time to change trains.', '时刻调整后，换乘时间已不足。')
  };
  return [
    ticket.discount && el('small.end', [t('After a discount of ', '已优惠 '), money(ticket.discount, currency)]),
    (ticket.seats || []).map(function (part) {
      return line(t('From ' + part.from_name, part.from_name + ' 起'), el('b', part.seat));
    }),
    ticket.notice && el('div.card.note', [
      el('b', notices[ticket.notice]),
      until && Date.parse(until) > now() && el('p', t('Refund or change it without a fee until ' + dateTime(until) + '.', dateTime(until) + ' 前可免费退票或改签。'))
    ])
  ];
}
