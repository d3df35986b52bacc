// The admission card, to read or print.

[
  '.admission h1 { margin: 0 0 8px; font-size: 18px; }',
  '.admission h2 { padding: 0 0 8px; font-size: 16px; }',
  '.admission header { background: none; color: inherit; text-align: center; }',
  '.admission img { display: block; width: 35mm; margin: 12px auto; }',
  '.admission table { width: 100%; margin-bottom: 12px; border-collapse: collapse; }',
  '.admission th, .admission td { padding: 4px; border-bottom: 1px solid #dde3e8; text-align: left; word-break: break-word; }',
  '.admission th { width: 36%; color: #55626e; font-size: 14px; font-weight: 400; }',
  '.admission p { white-space: pre-line; }',
  '@media print { .screen { display: none; } }'
].forEach(function (rule) {
  /** @type {CSSStyleSheet} */ (document.styleSheets[0]).insertRule(rule, 0);
});

/** The server's printable page takes the secret, which no link may carry. So it is fetched, and shown here.
 * @param {string} number */
function showCard(number) {
  callOrder(number, '/card', { accept: 'text/html' }, function (/** @type {string} */ page) {
    var card = new DOMParser().parseFromString(page.slice(page.indexOf('<article')), 'text/html').querySelector('article');
    show(t('Admission card', '准考证'), [
      el('div.admission', card),
      button('second', t('Print or save', '打印或保存'), function () {
        print();
      }),
      backToApplication(number)
    ]);
  });
}
