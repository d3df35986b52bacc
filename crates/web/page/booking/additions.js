// What some forms ask besides: a birth date or card, a seat wish, an address.

/** @param {string} path */
function personAdditions(path) {
  var conditions = ordering.offer.fares[ordering.fare(path)] || {};
  var asksAge = conditions.under_age || conditions.from_age;
  var ages = [
    conditions.from_age && t('From the age of ' + conditions.from_age, '须年满 ' + conditions.from_age + ' 周岁'),
    conditions.under_age && t('Under the age of ' + conditions.under_age, '须未满 ' + conditions.under_age + ' 周岁')
  ];
  /** @type {Words} */
  var wishes = { any: t('Any', '不限'), window: t('Window', '靠窗'), aisle: t('Aisle', '靠过道'), lower: t('Lower berth', '下铺'), middle: t('Middle berth', '中铺'), upper: t('Upper berth', '上铺') };
  return [
    !!asksAge && el('small', ages.filter(Boolean).join(' · ')),
    // A resident ID has the birth date in it.
    !!asksAge && read(path + '.document.type') !== 'resident_id' && field(path + '.born', t('Date of birth', '出生日期'), { required: true, type: 'date' }),
    conditions.card && field(path + '.card', t('Number of the concession card', '优惠证件号码'), { required: true, autocomplete: 'off' }),
    !!currentLink()[2] && !isTicked('seats') && ordering.fare(path) !== 'infant' && ordering.kind.numbered && field(path + '.prefers', t('Seat wish, if free', '座位偏好（尽量满足）'), {}, wishes),
    ordering.kind.wheelchair && field(path + '.wheelchair', t('Wheelchair', '轮椅'), {}, { yes: t('Uses a wheelchair', '使用轮椅'), no: t('Companion', '陪同人员') })
  ];
}

/** Brings the additions up to date with what is chosen. @returns {number} What they add to the total. */
function adaptForm() {
  var ride = onwardRide();
  if (ordering.offer.exam) return 0;
  ordering.paths.forEach(function (path) {
    fillFor(byId(path + '.more'), [ordering.fare(path), read(path + '.document.type'), isTicked('seats')], personAdditions.bind(null, path));
  });
  fillFor(byId('more'), [], function () {
    return ordering.offer.delivery && el('fieldset', [el('legend', t('Delivery', '收货信息')), field('address', t('Address', '收货地址'), { required: true, maxlength: 300, autocomplete: 'street-address' })]);
  });
  fillFor(byId('ways'), ride ? [ride.offer] : [ordering.kind.id, isShort(), canChangeSeats(), isTicked('waitlist')], function () {
    return ride ? onwardFields(ride) : [waysOut(), !isTicked('waitlist') && returnFields()];
  });
  var kind = onwardClass();
  return kind ? ordering.paths.reduce(function (sum, path) {
    return sum + Number(kind.fares[ordering.fare(path)] || kind.price) + Number(ordering.offer.ticket_fee);
  }, 0) : 0;
}

/** @param {Form} body @returns {boolean} Whether it can be sent. */
function completeForm(body) {
  var ride = onwardRide(), kind = onwardClass();
  ordering.paths.forEach(function (path, i) {
    var person = body.attendees[i], wish = read(path + '.prefers');
    person.born = read(path + '.born') || undefined;
    person.card = read(path + '.card') || undefined;
    person.prefers = wish !== 'any' && wish || undefined;
    person.wheelchair = read(path + '.wheelchair') === 'yes' || undefined;
  });
  body.address = read('address') || undefined;
  addWaysOut(body);
  if (ride && kind) body.onward = [{ offer: ride.offer, 'class': kind.id, from: ride.from, to: ride.to, train: ride.train }];
  else if (ride) notify([el('p', t('The second train has not loaded.', '第二程尚未加载。')), button('link', t('Try again', '重试'), route)]);
  return !ride || !!kind;
}
