// The admission card, to read or print.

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
