// A second train on the same order: after a change, or back.

/** Its offer, once that has come. @type {Offer | undefined} */
var onwardOffer;

function onwardRide() {
  return ordering.journey && ordering.journey.onward;
}

function onwardClass() {
  var classes = onwardRide() && onwardOffer ? onwardOffer.classes : [];
  return classes.filter(function (kind) {
    return kind.id === (session.draft.onward || session.draft['class']);
  })[0] || classes[0];
}

/** @param {Journey} [ride] @param {Class} [kind] */
function setReturn(ride, kind) {
  if (ride) ride.isReturn = true;
  if (ordering.journey) ordering.journey.onward = ride;
  session.draft.onward = kind ? kind.id : '';
  save();
  ordering.update();
  byId('ways').getElementsByTagName('button')[0].focus();
}

/** @param {Journey} ride */
function onwardFields(ride) {
  var classes = el('div');
  onwardOffer = undefined;
  call(offerPath(ride.offer, [ride.from, ride.to]), {}, function (/** @type {Offer} */ offer) {
    if (ride !== onwardRide()) return;
    onwardOffer = offer;
    fill(classes, classRadios('onward', offer, onwardClass(), function (kind) {
      session.draft.onward = kind.id;
      save();
    }));
    ordering.update();
  });
  return el('fieldset', [
    el('legend', ride.isReturn ? t('Return journey', '返程') : t('Second train', '第二程')),
    datedTrip(ride),
    ride.isReturn && button('link', t('Remove the return journey', '取消返程'), setReturn.bind(null, undefined, undefined)),
    classes
  ]);
}

/** A date, and a button that lists its trains.
 * @param {string} id @param {string} label @param {string} date What it starts from.
 * @param {string[]} stops @param {(journeys: Journey[]) => Content[]} list */
function trainFinder(id, label, date, stops, list) {
  var found = el('div');
  if (!(session.draft[id] >= date)) session.draft[id] = date;
  return [field(id, label, { type: 'date' }), button('second', t('Show the trains', '查看车次'), function () {
    call('journeys' + journeysQuery(stops[0], stops[1], read(id)), { failed: function (problem) {
      problem.field = problem.field && id;
      report(problem);
    } }, function (/** @type {Journeys} */ reply) {
      var trains = list(reply.journeys.filter(function (journey) {
        return journey.on_sale;
      }));
      fill(found, trains[0] ? trains : el('p.card', reply.opens_at ? notOnSale(reply.opens_at) : t('No train fits on this day.', '当天没有合适的车次。')));
    });
  }), found];
}

function returnFields() {
  var out = ordering.journey;
  var arrives = out ? out.arrives : '';
  // A draw takes no second ride.
  return out && !ordering.offer.draw && el('details', [
    el('summary', t('Add a return journey', '添加返程')),
    trainFinder('returns', t('Day of the return', '返程日期'), arrives.slice(0, 10), [out.to_name, out.from_name], function (journeys) {
      return journeys.filter(function (journey) {
        return Date.parse(journey.departs) > Date.parse(arrives);
      }).map(journeyCard.bind(null, setReturn));
    })
  ]);
}
