// What an application adds to the form, and its correction.

/** The exam of the form that is shown, once it has come. @type {Exam | undefined} */
var appliedFor;

/** @param {Question} question */
function questionField(question) {
  var label = question.label + (question.required ? '' : t(' (optional)', '（选填）'));
  /** @type {Words} */
  var options = question.type === 'yes_no' ? { '': '', yes: t('Yes', '是'), no: t('No', '否') } : { '': '' };
  (question.choices || []).forEach(function (choice) {
    options[choice] = choice;
  });
  var isList = Object.keys(options).length > 1;
  var node = field('answers.' + question.id, label, {
    required: question.required,
    maxlength: question.max_chars || undefined,
    type: question.type === 'date' && 'date',
    inputmode: question.type === 'number' && 'decimal'
  }, isList ? options : undefined);
  // Choices like years come before the empty one among an object's keys.
  if (isList) /** @type {HTMLSelectElement} */ (node.querySelector('select')).value = session.draft['answers.' + question.id] || '';
  return node;
}

/** @param {Exam} exam */
function readAnswers(exam) {
  /** @type {Words} */
  var answers = {};
  exam.questions.forEach(function (question) {
    answers[question.id] = read('answers.' + question.id);
  });
  return answers;
}

/** @param {string} id The exam's. */
function applicationParts(id) {
  var node = el('div');
  appliedFor = undefined;
  call(examPath(id), {}, function (/** @type {Exam} */ exam) {
    appliedFor = exam;
    fill(node, (exam.questions.length > 0 || exam.photo) && el('fieldset', [
      el('legend', t('Application', '报名信息')),
      el('div.grid', [exam.questions.map(questionField), exam.photo && photoField(id, exam.photo, t('Photo', '照片'))])
    ]));
  });
  return [replacingNote(id), node];
}

/** @param {Form} body @returns {boolean} Whether it can be sent. */
function completeApplication(body) {
  if (!appliedFor) {
    notify([el('p', t('The questions have not loaded.', '报名信息尚未加载。')), button('link', t('Try again', '重试'), route)]);
    return false;
  }
  body.answers = readAnswers(appliedFor);
  body.photo = sentPhoto(appliedFor.id);
  body.replaces = replaced(appliedFor.id);
  if (!appliedFor.photo || body.photo) return true;
  markError('photo', t('Please upload a photo.', '请上传照片。'));
  return false;
}

/** @param {Exam} exam @param {Order} order */
function showCorrection(exam, order) {
  var own = order.application;
  var draft = session.draft;
  if (!own) return location.replace(link(['order', order.order]));
  var answers = own.answers || {};
  var version = order.order + '/' + own.corrections;
  // What has been typed since is kept.
  if (draft.correcting !== version) {
    draft.correcting = version;
    draft.name = order.tickets[0].name;
    exam.questions.forEach(function (question) {
      draft['answers.' + question.id] = answers[question.id] || '';
    });
    session.photo = undefined;
    save();
  }
  show(t('Correct the application', '修改报名信息'), [
    own.reason && el('p.card.note', own.reason),
    form(el('div.grid', [
      field('name', t('Name', '姓名'), { required: true }),
      exam.questions.map(questionField),
      exam.photo && photoField(exam.id, exam.photo, t('Another photo (optional)', '更换照片（选填）'))
    ]), t('Send the correction', '提交修改'), function () {
      callOrder(order.order, '/correct', { body: { name: read('name'), answers: readAnswers(exam), photo: sentPhoto(exam.id) } }, function () {
        location.replace(link(['order', order.order]));
      });
    }),
    backToApplication(order.order)
  ]);
}

/** @param {string} number */
function backToApplication(number) {
  return el('p.total.screen', el('a', t('Back to the application', '返回报名详情'), { href: link(['order', number]) }));
}
