// What the order form does about a refusal.

/** @param {Problem} problem */
function reportOnForm(problem) {
  if (/^discount/.test(problem.code)) problem.field = 'discount_code';
  if (problem.code === 'seat_taken' && loaded.seats) dropSeat(problem);
  if (problem.code === 'person_limit') notify([el('p', explain(problem)), el('a', t('Is someone else using your document?', '证件被他人冒用？'), { href: '#owner' + location.hash.slice('#buy'.length) })]);
  else report(problem);
  if (problem.code === 'sold_out') withScript('booking', function () {
    offerWaysOut(problem);
  });
  if (problem.opens_at || problem.next_wave_at) withScript('opening', function () {
    offerToSendLater(problem);
  });
}

/** @param {Problem} problem */
function adviseOnForm(problem) {
  // The seller may have changed what the form needs since it was shown.
  if (!/_required$|_unverified$|_outdated$|^no_room$/.test(problem.code)) return reportOnForm(problem);
  carried = problem;
  route();
}
