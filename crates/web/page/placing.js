// Sends a form, however often, to make one order.

/** A refusal to show once the form is back. @type {Problem | undefined} */
var carried;

/** @param {Order} order @param {string} id @param {string} secret */
function remember(order, id, secret) {
  var ticket = order.tickets[0];
  var title = ticket.train ? ticket.train + ' · ' + dateTime(ticket.departs) : ticket.offer_name;
  session.orders[order.order] = { id: id, secret: secret, title: title };
  save();
}

/** One form id serves every attempt until it has its order, so there is never a second.
 * @param {Order} order */
function placed(order) {
  var sent = session.sent;
  if (!sent) return;
  session.sent = session.formId = session.seats = undefined;
  delete session.doors[order.tickets[0].offer];
  remember(order, sent.id, sent.secret);
  latest = order;
  // Going back then skips the form.
  location.replace(link(['order', order.order]));
}

function recoverOrder() {
  if (session.sent) call('orders/' + session.sent.id, { secret: session.sent.secret, quiet: true }, placed);
}

/** @param {Form} body @param {(problem: Problem) => void} refused @param {boolean} [clockCorrected] */
function place(body, refused, clockCorrected) {
  var earlier = session.sent;
  if (posting) return;
  body.form_id = session.formId = session.formId || randomText(24);
  body.issued_at = new Date(now()).toISOString();
  body.pay = testMode ? 'test' : undefined;
  body.language = t('en', 'zh-CN');
  // The secret stays as sent while an order may exist under it.
  session.sent = earlier || { id: body.form_id, secret: body.secret };
  body.secret = session.sent.secret;
  save();
  call('orders', { body: body, failed: function (problem) {
    if (problem.code === 'form_reused') return openEarlierOrder();
    if (!problem.undecided) session.sent = earlier;
    save();
    if (problem.code === 'form_expired' && problem.now && !clockCorrected) {
      setClock(problem.now);
      return place(body, refused, true);
    }
    if (byId('secret')) byId('secret').readOnly = !!session.sent;
    refused(problem);
  } }, placed);
}

/** @param {Problem} problem */
function refusedOnForm(problem) {
  (loaded.refusals ? adviseOnForm : report)(problem);
}
