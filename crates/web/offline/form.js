// The form, which needs no connection.

function occasion() {
  return [el('b', offer.name), ride ? [
    el('p', ride.train + ' · ' + ride.from_name + ' → ' + ride.to_name),
    el('p', dateTime(ride.departs))
  ] : !offer.delivery && el('p', dateTime(offer.starts))];
}

/** @param {string} path */
function attendeeFields(path) {
  var names = Object.keys(offer.fares);
  /** @type {Words} */
  var fares = {};
  ['adult'].concat(names).forEach(function (name) {
    fares[name] = fareNames()[name];
  });
  return el('div.grid', [
    personFields(path, !offer.identify_by.some(has.bind(null, ['phone', 'email', 'qq'])), offer.identify_by),
    names.length > 0 && field(path + '.fare', t('Fare', '票种'), {}, fares),
    offer.asks_age && field(path + '.born', t('Date of birth, for a fare by age', '出生日期（按年龄优惠时填写）'), { type: 'date' }),
    names.some(function (name) {
      return offer.fares[name].card;
    }) && field(path + '.card', t('Concession card, if any', '优惠证件号码（如有）'))
  ]);
}

function showForm() {
  var draft = session.draft;
  var consent = offer.shop.consent;
  // A wheelchair place has questions of its own, which the main page asks.
  var classes = offer.classes.filter(function (kind) {
    return !kind.wheelchair;
  });
  var chosen = classes.filter(function (kind) {
    return kind.id === draft['class'];
  })[0] || classes[0] || offer.classes[0];
  /** @type {string[]} */
  var paths = [];
  /** @type {Words} */
  var ways = {};

  /** @param {string} id */
  function given(id) {
    return read(id) || undefined;
  }
  /** @param {number} change */
  function changePeople(change) {
    session.people += change;
    start();
    byId('attendees[' + (session.people - 1) + '].name').focus();
  }
  function submit() {
    if (!read('contact.phone') && !read('contact.email')) return markError('contact.phone', t('Give a phone or e-mail.', '请填写手机或邮箱。'));
    if (consent && !byId('consent').checked) return markError('consent', t('Please tick this to go on.', '请勾选后继续。'));
    saved.opens = read('presale_code') && offer.presale_opens || offer.sale_opens;
    saved.body = /** @type {Form} */ ({
      form_id: saved.formId, secret: saved.secret, offer: offer.offer, 'class': chosen.id, from: trip[0], to: trip[1], train: trip[2],
      contact: { name: read('attendees[0].name'), phone: given('contact.phone'), email: given('contact.email') },
      attendees: paths.map(function (path) {
        var person = readPerson(path);
        person.fare = given(path + '.fare');
        person.born = given(path + '.born');
        person.card = given(path + '.card');
        return person;
      }),
      address: given('address'), presale_code: given('presale_code'), discount_code: given('discount_code'),
      consent: consent || undefined, pay: given('pay'), language: t('en', 'zh-CN')
    });
    start();
  }

  while (paths.length < Math.min(session.people, offer.max_attendees)) paths.push('attendees[' + paths.length + ']');
  sale.ways.forEach(function (way) {
    ways[way[0]] = t(way[1][0], way[1][1]);
  });
  var node = form([
    occasion(),
    offer.sale_opens && el('p', t('Sale opens ', '开售时间：') + dateTime(offer.sale_opens)),
    el('p.card.note', keep() ?
      t('Fill this in now, with or without a connection. What you type is kept in this browser. Prices are as they were when it was saved.', '现在即可填写，无需联网，内容保存在此浏览器中。价格以下单时为准。') :
      t('This browser keeps nothing for a saved file. Do not close or reload this page.', '此浏览器无法保存所填内容，请勿关闭或刷新页面。')),
    el('fieldset', [el('legend', t('Class', '类别')), classes.map(function (kind) {
      return radio('class', kind === chosen, [el('b.grow', kind.name), money(kind.price, offer.currency)], function () {
        chosen = kind;
        draft['class'] = kind.id;
      });
    }), sumLine(t('Booking fee', '服务费'), offer.booking_fee, offer.currency), sumLine(t('Fee for each ticket', '每张票服务费'), offer.ticket_fee, offer.currency)]),
    paths.map(function (path, i) {
      return el('fieldset', [el('legend', t('Person ' + (i + 1), '第 ' + (i + 1) + ' 位')), attendeeFields(path)]);
    }),
    el('div.row', [
      paths.length < offer.max_attendees && button('link', t('+ Add a person', '+ 添加一位'), changePeople.bind(null, 1)),
      paths.length > 1 && button('link', t('Remove the last', '移除最后一位'), changePeople.bind(null, -1))
    ]),
    el('fieldset', [el('legend', t('Contact and payment', '联系与支付')), el('div.grid', [
      field('contact.phone', t('Phone', '手机'), { type: 'tel' }),
      field('contact.email', t('or e-mail', '或邮箱'), { type: 'email' }),
      offer.delivery && field('address', t('Delivery address', '收货地址'), { required: true, maxlength: 300 }),
      has(offer.needs, 'presale_code') && field('presale_code', t('Presale code', '预售码')),
      offer.takes_discounts && field('discount_code', t('Discount code (optional)', '优惠码（选填）')),
      sale.ways.length > 0 && field('pay', t('How you will pay', '支付方式'), {}, ways)
    ])]),
    consent && [el('label.agree', [
      el('input', '', { type: 'checkbox', id: 'consent', checked: draft.consent === consent, 'aria-describedby': 'consent-error', change: function () {
        draft.consent = byId('consent').checked && consent || '';
        markError('consent', '');
      } }),
      t(' I have read and agree to: ', ' 我已阅读并同意：'),
      sideLink(t('Terms of sale', '购买条款'), offer.shop.terms && sale.server + offer.shop.terms), ' ',
      sideLink(t('Privacy notice', '隐私声明'), offer.shop.privacy && sale.server + offer.shop.privacy)
    ]), el('small.error', '', { id: 'consent-error' })]
  ], t('Send as soon as it is on sale', '开售即自动提交'), submit);
  node.oninput = node.onchange = function () {
    keep();
  };
  show(t('Offline form', '离线表单'), node);
}
