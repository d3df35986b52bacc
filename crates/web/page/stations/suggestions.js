// Suggests stations while one is typed.

/** @param {HTMLInputElement} input @param {string} label @param {string} before What it held when this script was asked for. */
function addSuggestions(input, label, before) {
  var id = input.id;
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
  function lookUp() {
    var text = read(id);
    clearTimeout(pause);
    suggest(text ? names : [], -1);
    if (text) pause = setTimeout(call, 150, 'stops?q=' + encodeURIComponent(text), { quiet: true }, function (/** @type {Stops} */ reply) {
      if (document.activeElement === input && read(id) === text) suggest(reply.stops.map(function (stop) {
        return stop.name;
      }), -1);
    });
  }

  if (byId(id) !== input || byId(list.id)) return;
  input.insertAdjacentElement('afterend', list);
  input.setAttribute('aria-controls', list.id);
  input.addEventListener('input', lookUp);
  input.addEventListener('keydown', function (event) {
    var key = event.keyCode;
    var enterKey = 13, escape = 27, up = 38, down = 40;
    if (key === enterKey && active >= 0) choose(event, names[active]);
    if (key === escape) suggest([], -1);
    if (key === up) suggest(names, Math.max(active - 1, -1));
    if (key === down) suggest(names, Math.min(active + 1, names.length - 1));
  });
  input.addEventListener('blur', function () {
    if (names.length) suggest([], -1);
  });
  if (input.value !== before) lookUp();
}
