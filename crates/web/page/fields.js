// Forms and their fields, which keep what is typed.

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

/** @param {string} name @param {boolean} checked @param {Content} content @param {() => void} choose */
function radio(name, checked, content, choose) {
  return el('label.card.row', [el('input', '', { type: 'radio', name: name, checked: checked, change: choose }), content]);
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
  return byId(id) ? byId(id).value.trim() : '';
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
  if (input) markError(input.id, explain(problem).replace(/^\S+:\s/, ''));
  else notify(el('p', explain(problem)));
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

/** @param {string} path @param {boolean} required @param {string[]} [kinds] An offer's `identify_by`. */
function documentFields(path, required, kinds) {
  var type = path + '.document.type';
  /** @type {Words} */
  var types = kinds && !has(kinds, 'document') ? {} : {
    resident_id: t('Chinese resident ID', '居民身份证'),
    passport: t('Passport', '护照'),
    military_id: t('Military ID', '军人证件'),
    hk_macao_permit: t('Hong Kong or Macao permit', '港澳居民通行证'),
    taiwan_permit: t('Taiwan permit', '台湾居民通行证')
  };
  if (!kinds || has(kinds, 'registration')) types.registration = t('Registration number from staff', '工作人员发放的登记号');
  session.draft[type] = session.draft[type] || t('passport', 'resident_id');
  return Object.keys(types).length > 0 && [
    field(type, t('Document', '证件类型'), {}, types),
    field(path + '.document.number', t('Document number', '证件号码'), { required: required })
  ];
}

/** @param {string} path @param {boolean} needsDocument @param {string[]} [kinds] */
function personFields(path, needsDocument, kinds) {
  return [field(path + '.name', t('Name', '姓名'), { required: true }), documentFields(path, needsDocument, kinds)];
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

/** Reports a refusal of a person who was sent alone beside their fields.
 * @param {string} path @returns {(problem: Problem) => void} */
function reportAbout(path) {
  return function (problem) {
    problem.field = problem.field && path + '.' + problem.field;
    report(problem);
  };
}
