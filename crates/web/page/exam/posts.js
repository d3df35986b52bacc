// An exam's posts, with how many have applied for each.

/** @param {string} id @param {string} [task] @param {string} [number] The order that the task is about. */
function openExam(id, task, number) {
  if (number && !session.orders[number]) return location.replace(link(['order', number]));
  if (number && task === 'card') return showCard(number);
  call(examPath(id), {}, function (/** @type {Exam} */ exam) {
    if (number && task === 'correct') return callOrder(number, '', {}, showCorrection.bind(null, exam));
    session.replacing = number ? { exam: id, order: number } : undefined;
    if (number) session.draft.secret = session.orders[number].secret;
    save();
    showPosts(exam);
  });
}

/** @param {Exam} exam @param {Post} post */
function postCard(exam, post) {
  var counts = [
    t(post.applications + ' applied', '报名 ' + post.applications + ' 人'),
    t(post.approved + ' approved', '审核通过 ' + post.approved + ' 人'),
    t(post.paid + ' paid', '已缴费 ' + post.paid + ' 人'),
    post.capacity !== null && t('at most ' + post.capacity, '限报 ' + post.capacity + ' 人')
  ];
  return el('a.card', [
    el('div.row', [el('b.grow', post.name), money(post.fee, exam.currency)]),
    el('small', exam.columns.map(function (name) {
      return post.details[name] && name + t(': ', '：') + post.details[name];
    }).filter(Boolean).join(' · ')),
    el('p', post.called_off ? notOnSale(null, true) : counts.filter(Boolean).join(' · '))
  ], { href: link(['buy', post.offer]) });
}

/** @param {Exam} exam */
function showPosts(exam) {
  var list = el('div');
  var searches = 0;

  /** @param {HTMLElement} node @param {string} words @param {string} [after] */
  function listPosts(node, words, after) {
    var own = ++searches;
    call(examPath(exam.id) + '/posts?q=' + encodeURIComponent(words) + (after ? '&after=' + encodeURIComponent(after) : ''), {}, function (/** @type {Posts} */ reply) {
      var next = reply.next;
      var rest = el('div', !!next && button('second', t('More posts', '更多职位'), function () {
        listPosts(rest, words, String(next));
      }));
      if (own === searches) fill(node, [reply.posts.length ? reply.posts.map(postCard.bind(null, exam)) : el('p.card', t('No post matches.', '没有符合条件的职位。')), rest]);
    });
  }
  function search() {
    listPosts(list, read('post'));
  }

  show(exam.name, [
    el('div.card', [
      line(t('Exam', '考试时间'), dateTime(exam.starts)),
      line(t('Apply by', '报名截止'), dateTime(exam.sale_closes)),
      !exam.on_sale && el('p', el('b', notOnSale(exam.sale_opens))),
      el('small', exam.instructions)
    ]),
    replacingNote(exam.id),
    form(field('post', t('Post, code or keyword', '职位名称、代码或关键词'), { type: 'search' }), t('Search posts', '查找职位'), search),
    list
  ]);
  search();
}

/** The application that a new one is to take the place of. @param {string} exam */
function replaced(exam) {
  return session.replacing && session.replacing.exam === exam ? session.replacing.order : undefined;
}

/** @param {string} exam */
function replacingNote(exam) {
  var number = replaced(exam);
  return number && el('p.card.note', t('This takes the place of your application for ' + session.orders[number].title + '. What you paid for that goes back.', '提交后将取代您对“' + session.orders[number].title + '”的报名，已缴费用退回。'));
}
