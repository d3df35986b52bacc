// The question that stands before an order.

/** @param {Door} door @param {Problem} [problem] Why the last question no longer serves. */
function askQuestion(door, problem) {
  call('offers/' + encodeURIComponent(door.body.offer) + '/quiz', { body: { pass: door.turn && door.turn.pass }, failed: refusedAtDoor.bind(null, door) }, function (question) {
    door.question = question;
    session.draft.answer = '';
    save();
    if (currentLink()[0] !== 'door') return;
    showQuiz(door);
    if (problem) report(problem);
  });
}

/** @param {Door} door */
function showQuiz(door) {
  var question = door.question;
  var title = door.turn ? t('It is your turn', '轮到您了') : t('One question', '请先答题');
  if (!question) {
    show(title, [form(passTime(door), t('Show the question', '显示题目'), askQuestion.bind(null, door, undefined)), backToForm(door)]);
    return askQuestion(door);
  }
  var token = question.token;
  show(title, [form([
    el('b', door.offer.name),
    passTime(door),
    el('fieldset', [el('legend', question.question), question.choices.length ? question.choices.map(function (choice) {
      return radio('answer', choice === session.draft.answer, el('span.grow', choice), function () {
        session.draft.answer = choice;
        save();
      });
    }) : field('answer', t('Your answer', '答案'), { required: true, autocomplete: 'off' })])
  ], finalAction(door.offer), function () {
    if (!session.draft.answer) return notify(el('p', t('Please choose an answer.', '请选择答案。')));
    door.body.quiz = { token: token, answer: session.draft.answer };
    sendForm(door);
  }), backToForm(door)]);
}
