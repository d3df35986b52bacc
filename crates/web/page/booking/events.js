// The search among more events than the first view lists.

function eventSearchForm() {
  return form(field('event', t('Event name', '活动名称'), {}), t('Search events', '查找活动'), function () {
    call('listings?q=' + encodeURIComponent(read('event')), {}, function (/** @type {Listings} */ reply) {
      listings = reply;
      showHome([]);
    });
  });
}
