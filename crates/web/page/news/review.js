// Where an application stands, from its review to its desk.

/** @param {Order} order */
function applicationTitle(order) {
  /** @type {Words} */
  var titles = {
    submitted: t('Submitted', '已提交，待审核'),
    returned: t('Returned for correction', '已退回，请修改'),
    rejected: t('Rejected', '审核未通过'),
    held: t('Pay the fee', '待缴费'),
    paid: t('Registered', '报名成功'),
    refused: t('Not registered', '未能报名')
  };
  return titles[order.status];
}

/** @param {Order} order @param {Application} own */
function applicationNews(order, own) {
  var status = order.status, desk = own.desk;
  var stands = has(['submitted', 'returned', 'held', 'paid'], status);
  /** @param {string} look @param {string} name @param {string} label */
  function task(look, name, label) {
    return button(look, label, go.bind(null, ['exam', own.exam, name, order.order]));
  }
  var tasks = el('div.row');
  var isStranded = order.code === 'called_off';
  if (stands || isStranded) call(examPath(own.exam), { quiet: true, failed: function () {
    // Without the deadlines, the server has the last word.
    listTasks(stands, true);
  } }, function (/** @type {Exam} */ exam) {
    // What has passed a review stays as it was reviewed.
    var mayCorrect = stands && (status === 'submitted' || !exam.review_closes) && Date.parse(exam.corrections_close) > now();
    listTasks(mayCorrect, isStranded ? Date.parse(exam.rechoosing_closes) > now() : exam.on_sale);
  });
  /** @param {boolean} mayCorrect @param {boolean} maySwitch */
  function listTasks(mayCorrect, maySwitch) {
    fill(tasks, [
      (mayCorrect || status === 'returned') && task('second', 'correct', t('Correct it', '修改信息')),
      maySwitch && task('link', 'switch', t('Choose another post', '改报其他职位'))
    ]);
  }
  return (stands || own.reason || isStranded) && el(own.reason ? 'div.card.fault' : 'div.card', [
    own.reason && el('p', [el('b', t('Reason: ', '原因：')), own.reason]),
    status === 'submitted' && el('p', t('Staff will review it. You pay once it is approved.', '工作人员审核通过后方可缴费。')),
    own.deadline && line(status === 'returned' ? t('Deadline', '修改截止') : t('Review ends', '审核截止'), dateTime(own.deadline)),
    status === 'held' && order.pay_by && line(t('Pay by', '缴费截止'), dateTime(order.pay_by)),
    own.fee_waived && el('p', t('Your fee has been waived.', '报名费已减免。')),
    status === 'paid' && (desk ? [
      line(t('Site', '考点'), el('b', desk.site)),
      line(t('Room', '考场'), el('b', desk.room_name)),
      line(t('Desk', '座位号'), el('b', String(desk.number))),
      task('primary', 'card', t('Admission card', '准考证'))
    ] : el('p', t('Your admission card will be here once rooms are assigned.', '考场编排后，可在此查看准考证。'))),
    tasks
  ]);
}
