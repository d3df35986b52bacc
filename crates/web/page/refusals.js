// Refusals in plain words: here those of a server that cannot answer, and the rest in the scripts that come on demand.

/** The later ones win. @type {((problem: Problem) => Words)[]} */
var moreRefusals = [];

/** @param {Problem} problem */
function cause(problem) {
  /** @type {Words} */
  var words = {
    no_reply: t('No reply. It is safe to try again.', '没有收到回复，可放心重试。'),
    overloaded: t('It is very busy.', '当前人数较多。'),
    stored: t('Your form is stored, and will be decided shortly.', '订单已保存，稍后处理。'),
    rate_limited: t('Too many requests came from your network.', '您的网络请求过多。')
  };
  moreRefusals.forEach(function (more) {
    var added = more(problem);
    for (var code in added) words[code] = added[code];
  });
  return words[problem.limit || ''] || words[problem.code] || problem.detail || problem.code;
}

/** @param {Problem} problem */
function explain(problem) {
  return cause(problem) + (problem.wait ? t(' Try again in ' + span(problem.wait) + '.', '请 ' + span(problem.wait) + '后重试。') : '');
}
