// Repeats a draw from its public record, as far as it concerns one entry. docs/draw.md has the arithmetic.

/** @param {string} text @param {(hex: string) => void} then */
function sha256(text, then) {
  crypto.subtle.digest('SHA-256', new TextEncoder().encode(text)).then(function (bytes) {
    then(Array.prototype.map.call(new Uint8Array(bytes), function (byte) {
      return (256 + byte).toString(16).slice(1);
    }).join(''));
  });
}

/** @param {string[]} entries @param {string} mix @param {string} own @param {(rank: number) => void} then 0 if it is not listed. */
function rankOf(entries, mix, own, then) {
  var place = entries.indexOf(own);
  if (place < 0) return then(0);
  sha256(mix + own, function (mine) {
    (function next(index, rank) {
      if (index === entries.length) return then(rank);
      sha256(mix + entries[index], function (theirs) {
        var lot = theirs.slice(0, 16), ownLot = mine.slice(0, 16);
        next(index + 1, rank + Number(lot < ownLot || lot === ownLot && index < place));
      });
    })(0, 1);
  });
}

/** @param {HTMLElement} node @param {string} path @param {Entry} entry @param {Draw} draw What the buyer has been shown. */
function checkDraw(node, path, entry, draw) {
  /** @param {boolean} holds @param {string} claim */
  function verdict(holds, claim) {
    return el(holds ? 'p.paid' : 'p.error', (holds ? '✓ ' : t('✗ Not true: ', '✗ 不成立：')) + claim);
  }
  call(path + '/record', {}, function (/** @type {{entries: string[]}} */ record) {
    var randomness = draw.randomness || '';
    fill(node, el('p', t('Checking…', '正在复算…')));
    sha256(randomness, function (commitment) {
      sha256([draw.offer].concat(record.entries, '').join('\n'), function (listHash) {
        sha256(listHash + randomness, function (mix) {
          rankOf(record.entries, mix, entry.entry, function (rank) {
            fill(node, [
              draw.commitment ? verdict(commitment === draw.commitment, t('The seed fits its hash.', '种子与其哈希相符。')) : el('small', t('The beacon’s signature is not checked here.', '此处不核验 drand 签名。')),
              verdict(listHash === draw.entries_hash, t('The list of entries fits its hash.', '报名名单与其哈希相符。')),
              verdict(rank > 0, t('Your entry is on the list.', '您的报名在名单中。')),
              !!entry.rank && verdict(rank === entry.rank, t('The draw gives the rank that you were told.', '复算的名次与告知您的一致。'))
            ]);
          });
        });
      });
    });
  });
}
