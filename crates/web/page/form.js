// The order form.

/** The form that was last shown, for the scripts that add to it. @type {Ordering} */
var ordering;

/** Whether the form needs the files in rush/. @param {Offer} offer */
function hasDoor(offer) {
  return offer.door !== 'open' || offer.needs.length > 0;
}

/** @param {string} id @param {string[]} trip From, to and train. */
function openForm(id, trip) {
  call(offerPath(id, trip), { timed: true }, function (/** @type {Offer} */ offer) {
    withScripts([hasDoor(offer) && 'rush', !!offer.draw && 'draw', !!offer.exam && 'exam', offer.delivery && 'booking', (offer.delivery || !offer.on_sale || offer.paused) && 'opening'], showForm.bind(null, offer, trip));
  });
}

/** @param {string} group @param {Offer} offer @param {OfferClass} chosen @param {(kind: OfferClass) => void} choose */
function classRadios(group, offer, chosen, choose) {
  return offer.classes.map(function (kind) {
    return radio(group, kind === chosen, [el('span.grow', [el('b', kind.name), stock(kind)]), money(kind.price, offer.currency)], choose.bind(null, kind));
  });
}

/** @param {Offer} offer @param {string[]} trip From, to and train. */
function showForm(offer, trip) {
  var draft = session.draft;
  var journey = session.journey;
  var people = el('div');
  var bookingFee = el('div');
  var terms = el('div');
  var total = el('div.big', '', { 'aria-live': 'polite' });
  var chosen = offer.classes.filter(function (kind) {
    return kind.id === draft['class'];
  })[0] || offer.classes[0];
  var leadName = draft['attendees[0].name'];
  var door = hasDoor(offer) ? doorParts(offer) : undefined;
  var isContactEnough = offer.identify_by.some(has.bind(null, ['phone', 'email', 'qq']));
  var phone = field('contact.phone', t('Phone', '手机'), { type: 'tel', autocomplete: 'tel' });
  /** @type {string[]} */
  var paths = [];
  var loadedAt = now();
  var shop = session.shops[offer.offer] = offer.shop;

  /** @param {string} path */
  function fare(path) {
    return chosen.fares[draft[path + '.fare']] ? draft[path + '.fare'] : 'adult';
  }
  /** The scripts that the form needs as it is filled in now. @returns {(Script | false)[]} */
  function scripts() {
    var asksMore = journey && journey.onward || draft.extras === offer.offer || chosen.wheelchair || chosen.available < paths.length || paths.some(function (path) {
      return fare(path) !== 'adult';
    });
    return [draft.seats === offer.offer && 'seats', !!asksMore && 'booking', !chosen.available && !!chosen.next_wave_at && 'opening'];
  }
  /** Shows a part of the form that most buyers do without. @param {string} part @param {string} label */
  function opener(part, label) {
    return button('second', label, function () {
      draft[part] = offer.offer;
      save();
      update();
    });
  }
  function update() {
    ordering = { offer: offer, journey: journey, kind: chosen, paths: paths, fare: fare, update: update, listPeople: listPeople, submit: submit, loadedAt: loadedAt };
    scripts().forEach(function (name) {
      if (name && !loaded[name]) withScript(name, update);
    });
    byId('seats').hidden = !(offer.seat_choice && chosen.numbered && (chosen.available || !offer.on_sale)) || !!(journey && journey.onward);
    if (loaded.seats) adaptSeats();
    if (loaded.opening) fillFor(byId('notes'), [chosen.id], saleNotes);
    var sum = paths.reduce(function (sum, path) {
      return sum + Number(chosen.fares[fare(path)] || chosen.price);
    }, loaded.booking ? adaptForm() : 0);
    var fee = sum && Number(offer.booking_fee) + paths.length * Number(offer.ticket_fee);
    var decimals = (chosen.price.split('.')[1] || '').length;
    fill(bookingFee, sumLine(t('Booking fee', '服务费'), fee.toFixed(decimals), offer.currency));
    fill(total, money((sum + fee).toFixed(decimals), offer.currency));
    // The first person is the contact, until another is named.
    if ((draft['contact.name'] || '') === (leadName || '')) enter('contact.name', draft['attendees[0].name'] || '');
    leadName = draft['attendees[0].name'];
  }
  /** @param {number} count */
  function listPeople(count) {
    /** @type {Words} */
    var fares = {};
    ['adult'].concat(Object.keys(chosen.fares)).forEach(function (name) {
      fares[name] = fareNames()[name];
    });
    session.people = Math.min(count, offer.max_attendees);
    save();
    for (paths = []; paths.length < session.people;) paths.push('attendees[' + paths.length + ']');
    fill(people, [paths.map(function (path, i) {
      return el('fieldset', [
        el('legend', t('Person ' + (i + 1), '第 ' + (i + 1) + ' 位')),
        el('div.grid', [personFields(path, !isContactEnough, offer.identify_by), Object.keys(fares).length > 1 && field(path + '.fare', t('Fare', '票种'), {}, fares)]),
        el('div.grid', '', { id: path + '.more' })
      ]);
    }), el('div.row', [
      paths.length < offer.max_attendees && button('link', t('+ Add a person', '+ 添加一位'), changePeople.bind(null, 1)),
      paths.length > 1 && button('link', t('Remove the last', '移除最后一位'), changePeople.bind(null, -1))
    ])]);
    update();
  }
  /** @param {number} change */
  function changePeople(change) {
    listPeople(paths.length + change);
    byId(paths[paths.length - 1] + '.name').focus();
  }
  function submit() {
    withScripts(scripts(), send);
  }
  function send() {
    var contact = readPerson('contact');
    ['phone', 'email', 'qq', 'sex', 'bank', 'account'].forEach(function (name) {
      contact[name] = read('contact.' + name) || undefined;
    });
    if (!contact.phone && !contact.email && !contact.qq) return markError('contact.phone', t('Give a phone, e-mail or QQ.', '请填写手机、邮箱或 QQ。'));
    if (shop.consent && draft.consent !== shop.consent) return markError('consent', t('Please tick this to go on.', '请勾选后继续。'));
    /** @type {Form} */
    var body = { consent: shop.consent || undefined, secret: read('secret'), contact: contact, offer: offer.offer, 'class': chosen.id, from: trip[0], to: trip[1], train: trip[2], discount_code: read('discount_code') || undefined, attendees: paths.map(function (path) {
      var person = readPerson(path);
      person.fare = fare(path);
      return person;
    }) };
    if (loaded.booking && !completeForm(body) || loaded.seats && !completeSeats(body) || offer.exam && !completeApplication(body)) return;
    if (door) approach(offer, body);
    else place(body, refusedOnForm);
  }

  session.methods[offer.offer] = offer.methods;
  draft.secret = draft.secret || [4, 4, 4].map(randomText).join('-');
  if (journey && [journey.offer, journey.from, journey.to, journey.train].join() !== [offer.offer].concat(trip).join()) journey = undefined;
  var node = form([
    journey ? datedTrip(journey) : el('p', [dateTime(offer.starts), trip[0] && ' · ' + trip[0] + ' → ' + trip[1]], { id: 'when' }),
    el('div', '', { id: 'notes' }),
    door && door.intro,
    !offer.exam && el('fieldset', [el('legend', t('Class', '类别')), classRadios('class', offer, chosen, function (kind) {
      chosen = kind;
      draft['class'] = kind.id;
      listPeople(paths.length);
    })]),
    el('div', opener('seats', t('Choose seats on the map', '在线选座')), { id: 'seats' }),
    el('div', trip[0] && opener('extras', t('Seat wish, return journey', '座位偏好、返程')), { id: 'ways' }),
    testMode && !isContactEnough && el('p.test', t('Made-up details will do: passport E12345678, e-mail me@example.org.', '可填写虚构信息：护照 E12345678，邮箱 me@example.org。')),
    isContactEnough && has(offer.identify_by, 'document') && el('p.card.note', t('No document is needed here: the limit per person then goes by the contact.', '可不填证件，届时按联系方式限购。')),
    people,
    el('div', offer.exam && applicationParts(offer.exam), { id: 'more' }),
    el('fieldset', [
      el('legend', t('Contact', '联系人')),
      el('div.grid', [
        field('contact.name', t('Name', '姓名'), { required: true, autocomplete: 'name' }),
        door ? door.withCode(phone) : phone,
        field('contact.email', t('or e-mail', '或邮箱'), { type: 'email', autocomplete: 'email' })
      ]),
      el('details', [el('summary', t('More (optional)', '更多（选填）')), el('div.grid', [
        field('contact.qq', 'QQ'),
        documentFields('contact', false),
        field('contact.sex', t('Sex', '性别'), {}, { '': '', female: t('Female', '女'), male: t('Male', '男'), other: t('Other', '其他') }),
        field('contact.bank', t('Bank', '银行')),
        field('contact.account', t('Account', '账号'))
      ])])
    ]),
    secretField('secret', !!session.sent),
    el('small', t('Write it down, or choose your own of 8 or more characters. It opens your order.', '请记下，或自设 8 位以上密码。查询订单时需要。')),
    el('details', [el('summary', t('Refunds and changes', '退改规则'), { click: function () {
      withScript('manage', function () {
        fill(terms, describeTerms(offer));
      });
    } }), terms]),
    offer.takes_discounts && field('discount_code', t('Discount code (taken off in the next step)', '优惠码（下一步抵扣）'), { autocomplete: 'off' }),
    shop.consent && [el('label.card.row', [el('input', '', { type: 'checkbox', id: 'consent', 'aria-describedby': 'consent-error', checked: draft.consent === shop.consent, click: function () {
      enter('consent', byId('consent').checked && shop.consent || '');
    } }), el('span.grow', [t('I agree: ', '我已阅读并同意：'), shopLinks(shop)])]), el('small.error', '', { id: 'consent-error' })],
    bookingFee,
    el('div.row.total', [el('b', t('Total', '合计')), total])
  ], door && door.action || t('Place order', '提交订单'), submit);
  node.oninput = node.onchange = update;
  brand(shop);
  show(offer.name, [picture('poster', offer.poster), node]);
  listPeople(session.people);
  if (carried) reportOnForm(carried);
  carried = undefined;
}
