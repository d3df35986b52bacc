// The buyer's page, in ES5 for old WebViews. The types are in browser/page.d.ts.
(function () {
  'use strict';

  /** @type {Session} */
  var session = { chinese: /^zh/i.test(navigator.language), draft: {}, people: 1, orders: {}, payments: {} };
  /** @type {Listings} */
  var listings;
  var clockOffset = 0;
  var visit = 0;
  var posting = false;
  var timer = 0;

  function save() {
    try {
      sessionStorage.setItem('onsale', JSON.stringify(session));
    } catch (_) {
      // Without storage, everything lasts until a reload.
    }
  }

  /** @param {number} length */
  function randomText(length) {
    return Array.prototype.map.call(crypto.getRandomValues(new Uint8Array(length)), function (byte) {
      return '23456789abcdefghjkmnpqrstuvwxyz'.charAt(byte % 31);
    }).join('');
  }

  function now() {
    return Date.now() + clockOffset;
  }

  /** @param {string} time */
  function setClock(time) {
    clockOffset = Date.parse(time) - Date.now();
  }

  // Words

  /** @param {string} english @param {string} chinese */
  function t(english, chinese) {
    return session.chinese ? chinese : english;
  }

  /** @param {string} time @param {'numeric'} [year] */
  function day(time, year) {
    return new Date(time.slice(0, 10)).toLocaleDateString(t('en-GB', 'zh-CN'), { timeZone: 'UTC', weekday: 'short', year: year, month: 'short', day: 'numeric' });
  }

  /** @param {string} time */
  function hour(time) {
    return time.slice(11, 16);
  }

  /** @param {string} time */
  function when(time) {
    return day(time, 'numeric') + ' ' + hour(time);
  }

  /** @param {string} amount @param {string} currency */
  function money(amount, currency) {
    return el('b.price', Number(amount) ? (currency === 'CNY' ? '¥' : currency + ' ') + amount : t('Free', '免费'));
  }

  /** @param {Class} kind */
  function stock(kind) {
    return kind.available === 0 ? t('Sold out', '已售完') : t(kind.available + ' left', '余 ' + kind.available);
  }

  /** @param {string | null} [opens] */
  function notOnSale(opens) {
    return opens && Date.parse(opens) > now() ? t('Sale opens ', '开售时间：') + when(opens) : t('Not on sale', '已停售');
  }

  /** @returns {Words} */
  function fareNames() {
    return { adult: t('Adult', '成人'), child: t('Child', '儿童'), student: t('Student', '学生'), disability: t('Disability', '残疾人'), senior: t('Senior', '老人') };
  }

  /** @param {Problem} problem */
  function explain(problem) {
    var wait = problem.wait;
    /** @type {Words} */
    var words = {
      no_reply: t('No reply. It is safe to try again.', '没有收到回复，可放心重试。'),
      not_on_sale: notOnSale(problem.opens_at),
      sold_out: t('Not enough tickets are left.', '余票不足。') + (problem.may_return_at ? t(' Unpaid ones may return at ', '未支付的票可能退回：') + hour(problem.may_return_at) : ''),
      person_limit: t('One of these people already has a ticket, or is listed twice.', '有人已购买过此票，或重复填写。'),
      trip_conflict: t('One of these people cannot take this trip.', '有人的行程冲突。'),
      unpaid_limit: t('Pay or cancel your other orders first.', '请先支付或取消其他订单。'),
      unknown_order: t('No order matches these details.', '没有找到订单，请核对。'),
      unknown_stop: t('No such station.', '没有这个车站。'),
      invalid_form: t(problem.detail || '', '填写有误，请核对。'),
      amount_limit: t(problem.detail || '', '金额超出上限。'),
      not_payable: t(problem.detail || '', '订单已无法支付。'),
      too_late: t(problem.detail || '', '已过办理时间。')
    };
    if (wait) return t('Busy. Try again in ' + wait + ' s.', '系统繁忙，请 ' + wait + ' 秒后重试。');
    return words[problem.code] || problem.detail || problem.code;
  }

  // Elements

  /** @param {string} id */
  function byId(id) {
    return /** @type {HTMLInputElement} */ (document.getElementById(id));
  }

  /** Text only ever becomes text nodes. @param {HTMLElement} node @param {Content} content */
  function fill(node, content) {
    node.textContent = '';
    (function add(/** @type {Content} */ child) {
      if (Array.isArray(child)) child.forEach(add);
      else if (child) node.appendChild(typeof child === 'string' ? document.createTextNode(child) : child);
    })(content);
    return node;
  }

  /** @param {string} tag Like `div.card.row`. @param {Content} [content] @param {Attributes} [attributes] */
  function el(tag, content, attributes) {
    var names = tag.split('.');
    var node = document.createElement(names[0]);
    node.className = names.slice(1).join(' ');
    for (var name in attributes) {
      var value = attributes[name];
      if (typeof value === 'function') node.addEventListener(name, value);
      else if (value) node.setAttribute(name, String(value));
    }
    return fill(node, content);
  }

  /** @param {string} look @param {Content} content @param {() => void} action @param {boolean} [disabled] */
  function button(look, content, action, disabled) {
    return el('button.' + look, content, { type: 'button', click: action, disabled: disabled });
  }

  /** @param {string} [text] */
  function notify(text) {
    fill(byId('notice'), text && el('p.card', text));
  }

  /** @param {string} title @param {Content} content */
  function show(title, content) {
    var heading = el('h1', title, { tabindex: -1 });
    fill(byId('view'), [heading, content]);
    document.title = title + ' · onsale';
    scrollTo(0, 0);
    heading.focus();
  }

  // Forms

  /** Its id is its path in the API, which errors name.
   * @param {string} id @param {string} label @param {Attributes} [attributes] @param {Words} [options] */
  function field(id, label, attributes, options) {
    var input = /** @type {HTMLInputElement} */ (el(options ? 'select' : 'input', options && Object.keys(options).map(function (value) {
      return el('option', options[value], { value: value, selected: value === session.draft[id] });
    }), attributes));
    input.id = id;
    if (!options) input.value = session.draft[id] || '';
    input.setAttribute('aria-describedby', id + '-error');
    input.oninput = input.onchange = function () {
      enter(id, input.value);
    };
    return el('div.field', [el('label', label, { 'for': id }), input, el('small.error', '', { id: id + '-error' })]);
  }

  /** @param {string} id @param {string} value */
  function enter(id, value) {
    // Leaving a field reports its value again, which must not clear its error.
    if (session.draft[id] !== value) markError(id, '');
    if (byId(id).value !== value) byId(id).value = value;
    session.draft[id] = value;
    save();
  }

  /** @param {string} id */
  function read(id) {
    return byId(id).value.trim();
  }

  /** @param {string} id @param {string} text */
  function markError(id, text) {
    byId(id).setAttribute('aria-invalid', String(!!text));
    fill(byId(id + '-error'), text);
    if (!text) return;
    for (var node = byId(id).parentElement; node; node = node.parentElement) {
      if (node.tagName === 'DETAILS') node.setAttribute('open', '');
    }
    byId(id).focus();
  }

  /** @param {Problem} problem */
  function report(problem) {
    var input = problem.field && document.querySelector('.field [id^=' + JSON.stringify(problem.field) + ']');
    // Beside its field, a message need not begin with the field's path.
    if (input) markError(input.id, explain(problem).replace(/^\S+: /, ''));
    else notify(explain(problem));
  }

  /** @param {Content} content @param {string} label @param {() => void} action */
  function form(content, label, action) {
    var node = el('form.card', [content, el('button.primary', label)], { novalidate: true, submit: function (event) {
      var complete = true;
      event.preventDefault();
      // Backwards, so that the first gap gets the focus.
      for (var inputs = node.querySelectorAll('[required]'), i = inputs.length; i--;) {
        markError(inputs[i].id, read(inputs[i].id) ? '' : t('Please fill this in.', '请填写此项。'));
        complete = complete && !!read(inputs[i].id);
      }
      if (complete) action();
    } });
    return node;
  }

  /** @param {string} path @param {boolean} required */
  function documentFields(path, required) {
    var type = path + '.document.type';
    session.draft[type] = session.draft[type] || t('passport', 'resident_id');
    return [
      field(type, t('Document', '证件类型'), {}, {
        resident_id: t('Chinese resident ID', '居民身份证'),
        passport: t('Passport', '护照'),
        military_id: t('Military ID', '军人证件'),
        hk_macao_permit: t('Hong Kong or Macao permit', '港澳居民通行证'),
        taiwan_permit: t('Taiwan permit', '台湾居民通行证')
      }),
      field(path + '.document.number', t('Document number', '证件号码'), { required: required })
    ];
  }

  /** @param {string} path */
  function personFields(path) {
    return [field(path + '.name', t('Name', '姓名'), { required: true }), documentFields(path, true)];
  }

  /** @param {string} path @returns {Person} */
  function readPerson(path) {
    var number = read(path + '.document.number');
    return { name: read(path + '.name'), document: number ? { type: read(path + '.document.type'), number: number } : undefined };
  }

  /** @param {string} id @param {boolean} [readonly] */
  function secretField(id, readonly) {
    return field(id, t('Secret', '订单密码'), { required: true, readonly: readonly, autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
  }

  // The server

  /** A request with a body is a POST, and only one runs at a time. All are safe to repeat.
   * @param {string} path @param {Call} options @param {(reply: any) => void} done */
  function call(path, options, done) {
    var began = visit;
    var retries = options.quiet ? 0 : 3;
    /** @param {boolean} busy */
    function setPosting(busy) {
      if (!options.body) return;
      posting = busy;
      document.body.className = busy ? 'busy' : '';
      notify();
    }
    function send() {
      var request = new XMLHttpRequest();
      request.open(options.body ? 'POST' : 'GET', '/v1/' + path);
      request.timeout = 15000;
      if (options.body) request.setRequestHeader('Content-Type', 'application/json');
      if (options.secret) request.setRequestHeader('Authorization', 'Bearer ' + encodeURIComponent(options.secret));
      request.onloadend = function () {
        var reply;
        var status = request.status;
        var wait = Number(request.getResponseHeader('Retry-After'));
        if (!options.body && began !== visit) return;
        try {
          reply = JSON.parse(request.responseText);
        } catch (_) {
          status = 0;
          reply = { code: 'no_reply' };
        }
        var undecided = !status || status === 429 || status >= 500;
        if (undecided && wait <= 10 && retries-- > 0) {
          notify(t('Trying again…', '正在重试…'));
          // At random, so that a crowd does not come back all at once.
          setTimeout(send, ((wait || 1) + Math.random()) * 1000);
          return;
        }
        setPosting(false);
        if (!options.quiet && retries < 3) notify();
        if (status && status < 300) return done(reply);
        reply.wait = wait;
        reply.undecided = undecided;
        if (!options.quiet) (options.failed || report)(reply);
      };
      request.send(options.body && JSON.stringify(options.body));
    }
    if (options.body && posting) return;
    setPosting(true);
    send();
  }

  /** @param {string} from @param {string} to */
  function between(from, to) {
    return '?from=' + encodeURIComponent(from) + '&to=' + encodeURIComponent(to);
  }

  /** @param {string[]} parts */
  function link(parts) {
    return '#' + parts.map(encodeURIComponent).join('/');
  }

  /** @param {string[]} parts */
  function go(parts) {
    if (location.hash === link(parts)) route();
    else location.hash = link(parts);
  }

  // Search

  /** @param {string} date @param {number} days */
  function addDays(date, days) {
    return new Date(Date.parse(date) + days * 864e5).toISOString().slice(0, 10);
  }

  /** @param {string} id @param {string} label */
  function stationField(id, label) {
    /** @type {string[]} */
    var names = [];
    var active = -1;
    var pause = 0;
    var list = el('div', '', { id: id + '-list', role: 'listbox', 'aria-label': label, hidden: true });
    /** @param {string[]} found @param {number} index */
    function suggest(found, index) {
      names = found;
      active = index;
      list.hidden = !names.length;
      byId(id).setAttribute('aria-expanded', String(!list.hidden));
      byId(id).setAttribute('aria-activedescendant', index < 0 ? '' : id + index);
      fill(list, names.map(function (name, i) {
        return el('div', name, { id: id + i, role: 'option', 'aria-selected': i === index, mousedown: function (event) {
          choose(event, name);
        } });
      }));
    }
    /** @param {Event} event @param {string} name */
    function choose(event, name) {
      event.preventDefault();
      enter(id, name);
      suggest([], -1);
    }
    var node = field(id, label, {
      required: true, role: 'combobox', autocomplete: 'off', 'aria-expanded': 'false', 'aria-controls': list.id,
      input: function () {
        var text = read(id);
        clearTimeout(pause);
        suggest(text ? names : [], -1);
        if (text) pause = setTimeout(call, 150, 'stops?q=' + encodeURIComponent(text), { quiet: true }, function (/** @type {Stops} */ reply) {
          if (document.activeElement === byId(id) && read(id) === text) suggest(reply.stops.map(function (stop) {
            return stop.name;
          }), -1);
        });
      },
      keydown: function (event) {
        var key = /** @type {KeyboardEvent} */ (event).keyCode;
        var enterKey = 13, escape = 27, up = 38, down = 40;
        if (key === enterKey && active >= 0) choose(event, names[active]);
        if (key === escape) suggest([], -1);
        if (key === up) suggest(names, Math.max(active - 1, -1));
        if (key === down) suggest(names, Math.min(active + 1, names.length - 1));
      },
      blur: function () {
        if (names.length) suggest([], -1);
      }
    });
    node.appendChild(list);
    return node;
  }

  /** @param {Trip} trip */
  function tripLine(trip) {
    var days = (Date.parse(trip.arrives.slice(0, 10)) - Date.parse(trip.departs.slice(0, 10))) / 864e5;
    return el('div.trip', [
      el('div.row', [el('b.big.grow', hour(trip.departs)), el('b.train', trip.train), el('b.big.grow.end', [hour(trip.arrives), days > 0 && el('sup', '+' + days)])]),
      el('small.row', [el('span', trip.from_name), el('span.end', trip.to_name)])
    ]);
  }

  /** @param {Journey} journey */
  function journeyCard(journey) {
    return el('article.card', [tripLine(journey), el('div.grid', journey.classes.map(function (kind) {
      return button('choice', [el('small', kind.name), money(kind.price, journey.currency), el('small', journey.on_sale ? stock(kind) : notOnSale())], function () {
        session.journey = journey;
        session.draft['class'] = kind.id;
        save();
        go(['buy', journey.offer, journey.from, journey.to, journey.train]);
      }, !journey.on_sale || kind.available === 0);
    }))]);
  }

  /** @param {string} from @param {string} to @param {string} date */
  function showJourneys(from, to, date) {
    call('journeys' + between(from, to) + '&date=' + encodeURIComponent(date), {}, function (/** @type {Journeys} */ reply) {
      var heading = el('h2', from + ' → ' + to, { tabindex: -1 });
      fill(byId('journeys'), [
        heading,
        el('div.grid', [-1, 0, 1].map(function (days) {
          var other = addDays(date, days);
          return el('button.choice', day(other), { 'aria-current': !days && 'date', click: function () {
            go(['trains', from, to, other]);
          } });
        })),
        reply.opens_at ? el('p.card', notOnSale(reply.opens_at)) : !reply.journeys.length && el('p.card', t('No direct trains on this day.', '当天没有直达车次。')),
        reply.journeys.map(journeyCard)
      ]);
      heading.focus();
      heading.scrollIntoView();
    });
  }

  /** @param {string[]} search From, to and date. */
  function showHome(search) {
    var timetable = listings.timetables[0];
    var example = timetable && timetable.example || { from: '', to: '' };
    var draft = session.draft;
    var numbers = Object.keys(session.orders).reverse();
    draft.from = search[0] || draft.from || example.from;
    draft.to = search[1] || draft.to || example.to;
    // Tomorrow, since today's trains may all have left.
    draft.date = search[2] || draft.date || timetable && addDays(timetable.first_date, Number(timetable.last_date > timetable.first_date));
    show(t('Buy tickets', '购票'), [
      timetable && form(el('div.grid', [
        stationField('from', t('From', '出发')),
        stationField('to', t('To', '到达')),
        field('date', t('Date', '日期'), { required: true, type: 'date' })
      ]), t('Search trains', '查询车票'), function () {
        go(['trains', read('from'), read('to'), read('date')]);
      }),
      el('div', '', { id: 'journeys' }),
      numbers.length > 0 && el('h2', t('Your orders', '我的订单')),
      numbers.map(function (number) {
        return el('a.card', [el('b', session.orders[number].title), el('small', number)], { href: link(['order', number]) });
      }),
      listings.events.length || draft.event ? el('h2', t('Events', '活动')) : !timetable && el('p.card', t('Nothing is on sale yet.', '暂无在售项目。')),
      (listings.more_events > 0 || Boolean(draft.event)) && form(field('event', t('Event name', '活动名称'), {}), t('Search events', '查找活动'), function () {
        call('listings?q=' + encodeURIComponent(read('event')), {}, function (/** @type {Listings} */ reply) {
          listings = reply;
          showHome([]);
        });
      }),
      listings.events.map(function (event) {
        return el('a.card.row', [
          el('div', [el('b', event.name), el('small', when(event.starts)), !event.on_sale && el('small', notOnSale(event.sale_opens))]),
          el('div.end', [el('small', t('from', '低至')), money(event.price_from, event.currency)])
        ], { href: link(['buy', event.id]) });
      })
    ]);
    if (timetable && search[2]) showJourneys(search[0], search[1], search[2]);
  }

  // Ordering

  /** @param {Order} order @param {string} id @param {string} secret */
  function remember(order, id, secret) {
    var ticket = order.tickets[0];
    var title = ticket.train ? ticket.train + ' · ' + when(ticket.departs) : ticket.offer_name;
    session.orders[order.order] = { id: id, secret: secret, title: title };
    save();
  }

  /** One form id serves every attempt until it has its order, so there is never a second.
   * @param {Order} order */
  function placed(order) {
    var sent = session.sent;
    if (!sent) return;
    session.sent = session.formId = undefined;
    remember(order, sent.id, sent.secret);
    // Going back then skips the form.
    location.replace(link(['order', order.order]));
  }

  /** @param {boolean} quiet */
  function recoverOrder(quiet) {
    if (session.sent) call('orders/' + session.sent.id, { secret: session.sent.secret, quiet: quiet }, placed);
  }

  /** @param {Form} body @param {boolean} [clockCorrected] */
  function place(body, clockCorrected) {
    var earlier = session.sent;
    body.form_id = session.formId = session.formId || randomText(24);
    body.issued_at = new Date(now()).toISOString();
    // The secret stays as sent while an order may exist under it.
    session.sent = earlier || { id: body.form_id, secret: body.secret };
    body.secret = session.sent.secret;
    save();
    call('orders', { body: body, failed: function (problem) {
      if (problem.code === 'form_reused') return recoverOrder(false);
      if (!problem.undecided) session.sent = earlier;
      save();
      if (problem.code === 'form_expired' && problem.now && !clockCorrected) {
        setClock(problem.now);
        return place(body, true);
      }
      if (problem.field === 'contact') problem.field = 'contact.phone';
      if (byId('secret')) byId('secret').readOnly = !!session.sent;
      report(problem);
    } }, placed);
  }

  /** @param {Offer} offer @param {string[]} trip From, to and train. */
  function showForm(offer, trip) {
    var draft = session.draft;
    var journey = session.journey;
    var people = el('div');
    var total = el('div.big', '', { 'aria-live': 'polite' });
    var chosen = offer.classes.filter(function (kind) {
      return kind.id === draft['class'];
    })[0] || offer.classes[0];
    var leadName = draft['attendees[0].name'];
    /** @type {string[]} */
    var paths = [];

    /** @param {string} path */
    function fare(path) {
      return chosen.fares[draft[path + '.fare']] ? draft[path + '.fare'] : 'adult';
    }
    function update() {
      var sum = paths.reduce(function (sum, path) {
        return sum + Number(chosen.fares[fare(path)] || chosen.price);
      }, 0);
      fill(total, money(sum.toFixed((chosen.price.split('.')[1] || '').length), offer.currency));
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
          el('div.grid', [personFields(path), Object.keys(fares).length > 1 && field(path + '.fare', t('Fare', '票种'), {}, fares)])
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
      place({ secret: read('secret'), contact: contact, offer: offer.offer, 'class': chosen.id, from: trip[0], to: trip[1], train: trip[2], attendees: paths.map(function (path) {
        var person = readPerson(path);
        person.fare = fare(path);
        return person;
      }) });
    }

    draft.secret = draft.secret || [4, 4, 4].map(randomText).join('-');
    if (journey && [journey.offer, journey.from, journey.to, journey.train].join() !== [offer.offer].concat(trip).join()) journey = undefined;
    var node = form([
      journey ? [el('p', day(journey.departs, 'numeric')), tripLine(journey)] : el('p', [when(offer.starts), trip[0] && ' · ' + trip[0] + ' → ' + trip[1]]),
      !offer.on_sale && el('p.held', notOnSale(offer.sale_opens)),
      el('fieldset', [el('legend', t('Class', '类别')), offer.classes.map(function (kind) {
        return el('label.card.row', [
          el('input', '', { type: 'radio', name: 'class', checked: kind === chosen, change: function () {
            chosen = kind;
            draft['class'] = kind.id;
            listPeople(paths.length);
          } }),
          el('span.grow', [el('b', kind.name), el('small', stock(kind))]),
          money(kind.price, offer.currency)
        ]);
      })]),
      listings.test_mode && el('p.test', t('Made-up details will do: passport E12345678, e-mail me@example.org.', '可填写虚构信息：护照 E12345678，邮箱 me@example.org。')),
      people,
      el('fieldset', [
        el('legend', t('Contact', '联系人')),
        el('div.grid', [
          field('contact.name', t('Name', '姓名'), { required: true, autocomplete: 'name' }),
          field('contact.phone', t('Phone', '手机'), { type: 'tel', autocomplete: 'tel' }),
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
      el('div.row.total', [el('b', t('Total', '合计')), total])
    ], t('Place order', '提交订单'), submit);
    node.oninput = node.onchange = update;
    show(offer.name, node);
    listPeople(session.people);
  }

  // An order

  /** @param {Ticket} ticket @param {string} currency */
  function ticketCard(ticket, currency) {
    return el('article.card', [
      ticket.train ? [el('p', day(ticket.departs, 'numeric')), tripLine(ticket)] : [el('b', ticket.offer_name), el('small', when(ticket.starts))],
      el('p.row', [
        el('span.grow', [el('b', ticket.name), el('small', ticket.class_name + ' · ' + fareNames()[ticket.fare])]),
        ticket.seat && el('span.end', [el('small', t('Seat', '座位')), el('b', ticket.seat)]),
        money(ticket.price, currency)
      ])
    ]);
  }

  /** @param {string} number */
  function showOrder(number) {
    var access = session.orders[number];
    var path = 'orders/' + encodeURIComponent(access.id);
    var shown = '';
    /** @param {string} label @param {Content} value */
    function line(label, value) {
      return el('p.row', [el('span', label), value]);
    }
    function pay() {
      call(path + '/confirm', { secret: access.secret, body: { method: listings.methods[0] } }, function (/** @type {Payment} */ reply) {
        session.payments[reply.payment] = number;
        save();
        location.href = reply.pay_url;
      });
    }
    function cancel() {
      if (confirm(t('Cancel this order and give up its tickets?', '确定取消订单吗？票将不再保留。'))) call(path + '/cancel', { secret: access.secret, body: {} }, route);
    }
    /** @param {Order} order */
    function render(order) {
      var held = order.status === 'held';
      var countdown = el('b.big.held', '', { role: 'timer' });
      var ticks = 0;
      /** @type {Words} */
      var titles = { held: t('Held for you', '待支付'), paid: t('Paid', '已支付'), expired: t('Expired', '已过期'), cancelled: t('Cancelled', '已取消') };
      /** @param {string} label @param {string} amount */
      function sum(label, amount) {
        return Number(amount) > 0 && line(label, money(amount, order.currency));
      }
      function tick() {
        var seconds = Math.max(0, Math.floor((Date.parse(order.pay_by) - now()) / 1000));
        fill(countdown, Math.floor(seconds / 60) + ':' + ('0' + seconds % 60).slice(-2));
        if (++ticks % (seconds ? 15 : 3) === 0) call(path, { secret: access.secret, quiet: true }, render);
      }
      // Drawing it again would move the focus.
      if (shown === JSON.stringify(order)) return;
      shown = JSON.stringify(order);
      show(titles[order.status] || order.status, [
        el('div.card', [
          held && line(t('Time left to pay', '剩余支付时间'), countdown),
          line(t('Total', '合计'), money(order.total, order.currency)),
          sum(t('Refund on its way', '退款中'), order.refund_due),
          sum(t('Refunded', '已退款'), order.refunded),
          order.flags.length > 0 && el('small', t('A payment came late, twice or in the wrong amount. Money that buys no ticket is returned.', '有付款逾期、重复或金额不符，未出票的款项将退回。')),
          held && (listings.methods.length ? button('primary', t('Pay', '支付'), pay) : el('small', t('Ask the seller how to pay.', '请联系售票方付款。')))
        ]),
        el('div.card', [
          line(t('Order number', '订单号'), el('span.key', order.order)),
          line(t('Secret', '订单密码'), el('span.key', access.secret)),
          el('small', t('Keep both, or take a screenshot.', '请记下或截图保存。'))
        ]),
        order.tickets.map(function (ticket) {
          return ticketCard(ticket, order.currency);
        }),
        (held || order.status === 'paid') && button('link', held ? t('Cancel order', '取消订单') : t('Cancel and refund', '退票'), cancel)
      ]);
      byId('view').children[0].className = order.status;
      clearInterval(timer);
      if (held || Number(order.refund_due)) timer = setInterval(tick, 1000);
      tick();
    }
    call(path, { secret: access.secret }, render);
  }

  /** @param {string} payment */
  function showCheckout(payment) {
    show(t('Test checkout', '模拟收银台'), form(el('p', t('This stands in for a payment provider.', '此页面模拟支付平台。')), t('Pretend to pay', '模拟支付'), function () {
      call('test/payments/' + encodeURIComponent(payment) + '/succeed', { body: {} }, function () {
        location.replace(link(['order', session.payments[payment] || '']));
      });
    }));
  }

  /** @param {string} [number] */
  function showFind(number) {
    var label = t('Find my order', '查询订单');
    /** @param {string} secret @param {Order[]} orders */
    function found(secret, orders) {
      orders.reverse().forEach(function (order) {
        remember(order, (session.orders[order.order] || { id: order.order }).id, secret);
      });
      go(orders.length > 1 ? ['orders'] : ['order', orders[0].order]);
    }
    if (number) session.draft.number = number;
    show(label, [
      el('h2', t('By order number', '按订单号')),
      form(el('div.grid', [field('number', t('Order number', '订单号'), { required: true }), secretField('key')]), label, function () {
        var secret = read('key');
        call('orders/' + encodeURIComponent(read('number')), { secret: secret }, function (order) {
          found(secret, [order]);
        });
      }),
      el('h2', t('By name and document', '按姓名和证件')),
      form(el('div.grid', [personFields('find'), secretField('find.secret')]), label, function () {
        var secret = read('find.secret');
        call('orders/find', { secret: secret, body: readPerson('find'), failed: function (problem) {
          problem.field = problem.field && 'find.' + problem.field;
          report(problem);
        } }, function (reply) {
          found(secret, reply.orders);
        });
      })
    ]);
  }

  function currentLink() {
    try {
      return location.hash.slice(1).split('/').map(decodeURIComponent);
    } catch (_) {
      return [];
    }
  }

  function route() {
    var parts = currentLink();
    var view = parts[0], id = parts[1], trip = parts.slice(2);
    visit++;
    clearInterval(timer);
    notify();
    fill(byId('view'), '');
    document.documentElement.lang = t('en', 'zh-CN');
    fill(byId('header'), [el('nav.row', [
      el('a.grow', el('b', 'onsale'), { href: '#' }),
      el('a', t('Find my order', '查询订单'), { href: '#find' }),
      button('link', t('中文', 'English'), function () {
        session.chinese = !session.chinese;
        save();
        route();
      })
    ]), listings.test_mode && el('p.test', t('Test mode: no real money or tickets.', '测试模式：不扣款，票无效。'))]);
    if (view === 'buy') {
      call('offers/' + encodeURIComponent(id) + (trip[0] ? between(trip[0], trip[1]) : ''), {}, function (offer) {
        showForm(offer, trip);
      });
    } else if (view === 'order' && session.orders[id]) showOrder(id);
    else if (view === 'order' || view === 'find') showFind(id);
    else if (view === 'pay' && listings.test_mode) showCheckout(id);
    else showHome(parts.slice(1));
  }

  try {
    session = JSON.parse(sessionStorage.getItem('onsale') || '');
  } catch (_) {
    // A first visit.
  }
  call('listings', {}, function (/** @type {Listings} */ reply) {
    listings = reply;
    setClock(reply.now);
    addEventListener('hashchange', route);
    route();
    recoverOrder(true);
  });
})();
