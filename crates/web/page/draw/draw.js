// What a draw is, and how to find one's entry in its record.

/** @param {string} time */
function closing(time) {
  return [countdown(t('Entries close in', '距报名截止'), time), el('small.end', dateTime(time))];
}

/** @param {Offer} offer @param {Draw} draw */
function drawIntro(offer, draw) {
  var hold = span(offer.hold_seconds);
  if (draw.stage === 'decided') return el('p.card.note', t('The draw is over. What it left is sold first come, first served.', '抽签已结束，余票先到先得。'));
  if (draw.stage !== 'open') return el('p.card.note', t('Entries have closed. What the draw leaves goes on sale once it is decided.', '报名已截止。抽签完成后，如有余票将继续发售。'));
  return el('div.card.note', [
    el('b', t('These tickets are drawn by lot', '本场抽签购票')),
    closing(draw.closes),
    line(t('Entries so far', '已有报名'), el('b', String(draw.entries))),
    el('p', t('Being early gains nothing: each person has one entry, and all have the same chance.', '早报名没有优势：每人限报一次，机会相同。')),
    el('small', t('Entering is free. If you are drawn, you have ' + hold + ' to pay. If not, you wait in line for tickets that come back.', '报名免费。中签后须在 ' + hold + '内支付；未中签则按顺序候补退回的票。'))
  ]);
}

/** @param {Order} order */
function drawNews(order) {
  if (order.status === 'waiting') {
    return [el('p', t('Too few tickets were left at your rank. Any that come back go to this line in order.', '轮到您的名次时余票不足。退回的票将按顺序候补。')), standing(order)];
  }
  return order.draw && order.draw.closes && [
    closing(order.draw.closes),
    el('p', t('Your entry is in, with the same chance as any other. The result appears here after the close.', '报名成功，人人机会相同。截止后结果在此显示。'))
  ];
}

/** @param {string} label @param {string | null} hex */
function hashLine(label, hex) {
  return hex && el('p', [el('small', label), el('span.hash', hex)]);
}

/** @param {string} path @param {Entry} entry @param {Draw} draw */
function checkButton(path, entry, draw) {
  var node = el('div', '', { role: 'status' });
  return fill(node, button('second', t('Check it on this device', '在本机复算'), function () {
    withScript('proof', function () {
      checkDraw(node, path, entry, draw);
    });
  }));
}

/** @param {HTMLElement} node @param {Order} order */
function showEntry(node, order) {
  var entry = /** @type {Entry} */ (order.draw);
  var path = 'draws/' + encodeURIComponent(order.tickets[0].offer);
  /** @param {Draw} [draw] */
  function render(draw) {
    fill(node, el('section.card', [
      el('b', t('Check the draw', '核对抽签')),
      !!entry.rank && line(t('Your rank', '抽签名次'), el('b', entry.rank + (draw ? ' / ' + draw.entries : ''))),
      hashLine(t('Your entry code', '报名编号'), entry.entry),
      draw && hashLine(t('Hash of the seed, fixed beforehand', '事先公布的种子哈希'), draw.commitment),
      draw && !!draw.announced_round && line(t('Round of the drand beacon', 'drand 随机数轮次'), String(draw.round || draw.announced_round)),
      draw && hashLine(t('Hash of the list of entries', '报名名单哈希'), draw.entries_hash),
      draw && hashLine(t('The randomness that decided', '抽签所用随机数'), draw.randomness),
      draw && draw.randomness && crypto.subtle && checkButton(path, entry, draw),
      entry.rank || draw && draw.entries_hash ?
        el('p', el('a', t('Public record of the draw', '抽签公开记录'), { href: '/v1/' + path + '/record', target: '_blank', rel: 'noopener' })) :
        el('small', t('The record is published after the close.', '截止后公布抽签记录。')),
      el('small', t('It lists entry codes and no names. Anyone can repeat the draw from it with “onsale verify-draw”.', '记录只含报名编号，不含姓名。任何人都可用 onsale verify-draw 复算。'))
    ]));
  }
  render();
  // The hashes are a read, which a rush may shed.
  call(path, { quiet: true }, render);
}
