// The order form.

/** The form that was last shown, for the scripts that add to it. @type {Ordering} */
var ordering;

/** Whether the form needs the files in rush/. @param {Offer} offer */
function hasDoor(offer) {
  return offer.door !== 'open' || offer.needs.length > 0;
}

/** @param {string} id @param {string[]} trip From, to and train. */
function openForm(id, trip) {
  call(offerPath(id, trip), {}, function (/** @type {Offer} */ offer) {
    var asksMore = trip[0] || offer.delivery || offer.classes.some(function (kind) {
      return !kind.available || kind.wheelchair || Object.keys(kind.fares).length;
    });
    withScript(hasDoor(offer) && 'rush', function () {
      withScript(offer.exam ? 'exam' : !!asksMore && 'booking', showForm.bind(null, offer, trip));
    });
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

  /** @param {string} path */
  function fare(path) {
    return chosen.fares[draft[path + '.fare']] ? draft[path + '.fare'] : 'adult';
  }
  function update() {
    ordering = { offer: offer, journey: journey, kind: chosen, paths: paths, fare: fare, update: update };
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
    var contact = readPerson('contact');
    ['phone', 'email', 'qq', 'sex', 'bank', 'account'].forEach(function (name) {
      contact[name] = read('contact.' + name) || undefined;
    });
    if (!contact.phone && !contact.email && !contact.qq) return markError('contact.phone', t('Give a phone, e-mail or QQ.', '请填写手机、邮箱或 QQ。'));
    /** @type {Form} */
    var body = { secret: read('secret'), contact: contact, offer: offer.offer, 'class': chosen.id, from: trip[0], to: trip[1], train: trip[2], discount_code: read('discount_code') || undefined, attendees: paths.map(function (path) {
      var person = readPerson(path);
      person.fare = fare(path);
      return person;
    }) };
    if (loaded.booking && !completeForm(body) || offer.exam && !completeApplication(body)) return;
    if (door) approach(offer, body);
    else place(body, refusedOnForm);
  }

  session.methods[offer.offer] = offer.methods;
  draft.secret = draft.secret || [4, 4, 4].map(randomText).join('-');
  if (journey && [journey.offer, journey.from, journey.to, journey.train].join() !== [offer.offer].concat(trip).join()) journey = undefined;
  var node = form([
    journey ? [el('p', day(journey.departs, 'numeric')), tripLine(journey)] : el('p', [dateTime(offer.starts), trip[0] && ' · ' + trip[0] + ' → ' + trip[1]]),
    !offer.on_sale && el('p.card.note', notOnSale(offer.sale_opens, offer.called_off)),
    offer.paused && el('p.card.note', t('The sale is paused. Orders are kept, and decided in turn when it goes on.', '销售已暂停。订单会保留，恢复后按顺序处理。')),
    door && door.intro,
    !offer.exam && el('fieldset', [el('legend', t('Class', '类别')), offer.classes.map(function (kind) {
      return radio('class', kind === chosen, [el('span.grow', [el('b', kind.name), stock(kind)]), money(kind.price, offer.currency)], function () {
        chosen = kind;
        draft['class'] = kind.id;
        listPeople(paths.length);
      });
    })]),
    el('div', '', { id: 'ways' }),
    testMode && el('p.test', t('Made-up details will do: passport E12345678, e-mail me@example.org.', '可填写虚构信息：护照 E12345678，邮箱 me@example.org。')),
    isContactEnough && el('p.card.note', t('No document is needed here: the limit per person then goes by the contact.', '可不填证件，届时按联系方式限购。')),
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
    bookingFee,
    el('div.row.total', [el('b', t('Total', '合计')), total])
  ], door && door.action || t('Place order', '提交订单'), submit);
  node.oninput = node.onchange = update;
  show(offer.name, node);
  listPeople(session.people);
  if (carried) reportOnForm(carried);
  carried = undefined;
}
