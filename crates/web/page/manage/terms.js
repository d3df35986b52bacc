// An offer's rules for refunds and changes, to read before ordering.

/** @param {Offer} offer */
function describeTerms(offer) {
  var fees = offer.refund_fees;
  var changes = offer.changes;
  return el('div.card.note', [
    fees ? [
      fees.steps.map(function (step) {
        return Date.parse(step.until) > now() && line(t('Refund fee until ' + dateTime(step.until), dateTime(step.until) + ' 前退票手续费'), el('b', step.fee));
      }),
      sumLine(t('A fee is at least', '收费时每张最低'), fees.least, offer.currency),
      el('p', t('No refunds here after ', '自助退票截止：') + dateTime(fees.steps[fees.steps.length - 1].until))
    ] : el('p', t('Tickets can be refunded without a fee until the start.', '开始前可免费退票。')),
    Number(offer.booking_fee) + Number(offer.ticket_fee) > 0 && el('p', t('The booking fee is not refunded.', '服务费不退。')),
    el('p', changes ? t('A ticket can be changed ' + ['once', 'twice', 'three times'][changes - 1] + '.', '每张票可改签 ' + changes + ' 次。') : t('Tickets cannot be changed.', '不可改签。'))
  ]);
}
