// The refusals of journeys, fares and waitlists, in plain words.

moreRefusals.push(function (problem) {
  /** @type {Words} */
  var fields = {
    fare: '此票种不适用：请核对出行当天的年龄，以及该票种适用的席别和日期。',
    born: '请填写正确的出生日期。',
    card: '请填写正确的优惠证件号码。',
    tickets: '每次只能改签同一程的票。'
  };
  return {
    // The server's own words are English.
    invalid_form: t(problem.detail || '', fields[(problem.field || '').replace(/^attendees\[\d+\]\./, '')] || '填写有误，请核对。'),
    unknown_stop: t('No such station.', '没有这个车站。'),
    infant_alone: t('Each infant needs an adult on the same trip.', '每名免票儿童须有一名成人同行。'),
    no_connection: t('There is too little time to change between these trains.', '两趟车之间的换乘时间不足。'),
    not_combinable: t('A journey with a change cannot join a waitlist or a draw.', '中转行程不能候补或抽签。')
  };
});
