// The seats that the buyer picks on the form.

/** They count only for the class and the trip that they were picked for. */
function pickedSeats() {
  var key = [currentLink(), ordering.kind.id].join();
  if (!session.seats || session.seats.key !== key) session.seats = { key: key, labels: [] };
  return session.seats;
}

/** The places on the form of those who need a seat. */
function seatedPaths() {
  return ordering.paths.filter(function (path) {
    return ordering.fare(path) !== 'infant';
  });
}

function isPicking() {
  return session.draft.seats === ordering.offer.offer && !byId('seats').hidden;
}

function showPicked() {
  var labels = pickedSeats().labels, missing = seatedPaths().length - labels.length;
  Array.prototype.forEach.call(document.querySelectorAll('.seat'), function (/** @type {HTMLElement} */ seat) {
    seat.setAttribute('aria-pressed', String(has(labels, seat.id.slice('seat:'.length))));
  });
  fillFor(byId('picked'), [labels, missing], function () {
    if (!labels[0]) return t('Pick a seat for each person, or none to get the best that are left.', '请为每位选一个座位；不选则自动分配最佳座位。');
    return [t('Your seats: ', '已选：'), el('b', labels.join(', ')), missing > 0 && t(' · ' + missing + ' more to pick', ' · 还需选 ' + missing + ' 个')];
  });
}

/** Each further seat adds a person, up to the limit; then it takes the place of the oldest. @param {string} label */
function toggleSeat(label) {
  var labels = pickedSeats().labels, people = ordering.paths.length;
  var index = labels.indexOf(label);
  if (index < 0) labels.push(label);
  else labels.splice(index, 1);
  var spare = seatedPaths().length - labels.length;
  if (spare < 0 && people === ordering.offer.max_attendees) labels.shift();
  else if (spare < 0) people++;
  else if (index >= 0 && people > 1 && !read(ordering.paths[people - 1] + '.name')) people--;
  ordering.listPeople(people);
}

/** @param {number} [section] By default the first with a free seat. */
function loadSection(section) {
  var picked = pickedSeats(), trip = currentLink().slice(2);
  var query = (trip[0] ? between(trip[0], trip[1]) + '&' : '?') + 'class=' + encodeURIComponent(ordering.kind.id) + (section === undefined ? '' : '&section=' + section);
  picked.section = section;
  call(offerPath(ordering.offer.offer, []) + '/seat-map' + query, {}, function (/** @type {SeatMap} */ map) {
    if (picked !== pickedSeats() || picked.section !== section || !byId('hall')) return;
    /** @type {Words} */
    var names = {};
    map.sections.forEach(function (one, index) {
      names[index] = one.first + ' – ' + one.last + ' · ' + t(one.free + ' left', '余 ' + one.free);
    });
    var lost = map.seats.filter(function (seat) {
      return !seat.free && has(picked.labels, seat.label);
    }).map(function (seat) {
      return picked.labels.splice(picked.labels.indexOf(seat.label), 1)[0];
    }).join(', ');
    if (lost) notify(el('p', t('Taken meanwhile: ' + lost + '. Please pick again.', '您选的 ' + lost + ' 已被占用，请重新选座。')));
    picked.section = map.section;
    session.draft.section = String(map.section);
    save();
    fillFor(byId('sections'), [JSON.stringify(names)], function () {
      return map.sections.length > 1 && field('section', trip[0] ? t('Coach', '车厢') : t('Section', '区域'), { change: function () {
        loadSection(Number(read('section')));
      } }, names);
    });
    var hall = drawSeats(map.seats, toggleSeat);
    fill(byId('hall'), hall);
    // Phones hide their scroll bars.
    if (hall.scrollWidth > hall.clientWidth) byId('hall').insertBefore(el('small.end', t('Scroll sideways for more seats →', '左右滑动查看更多座位 →')), hall);
    showPicked();
  });
}

/** Brings the map up to date with the form. */
function adaptSeats() {
  if (!isPicking()) return;
  var picked = pickedSeats();
  var wasOnOpener = document.activeElement === byId('seats').firstChild;
  picked.labels.splice(seatedPaths().length);
  fillFor(byId('seats'), [picked.key], function () {
    loadSection(picked.section);
    return el('fieldset', [
      el('legend', t('Seats', '选座'), { id: 'seats-title', tabindex: -1 }),
      el('div', '', { id: 'sections' }),
      el('div', '', { id: 'hall' }),
      el('small.legend', [el('i'), t('Free', '可选'), el('i.mine'), t('Yours', '已选'), el('i.taken'), t('Taken', '已售')]),
      el('p', '', { id: 'picked', role: 'status' })
    ]);
  });
  if (wasOnOpener) byId('seats-title').focus();
  showPicked();
}

/** @param {Form} body @returns {boolean} Whether it can be sent. */
function completeSeats(body) {
  // Neither a waitlist nor a change of seat takes named seats.
  var labels = isPicking() && !body.waitlist && !body.change_seats ? pickedSeats().labels : [];
  var paths = seatedPaths();
  if (!labels[0]) return true;
  paths.forEach(function (path, index) {
    body.attendees[ordering.paths.indexOf(path)].seat = labels[index];
  });
  if (labels.length === paths.length) return true;
  notify(el('p', t('Please pick a seat for each person, or for nobody.', '请为每位都选座，或都不选。')));
  byId('seats-title').focus();
  return false;
}

/** @param {Problem} problem A `seat_taken`, whose field is like `attendees[0].seat`. */
function dropSeat(problem) {
  var index = seatedPaths().indexOf((problem.field || '').split('.')[0]);
  if (!isPicking() || index < 0) return;
  pickedSeats().labels.splice(index, 1);
  loadSection(pickedSeats().section);
  byId('seats-title').focus();
}
