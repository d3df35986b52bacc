// The refusals of journeys, fares and waitlists, in plain words.

moreRefusals.push(function () {
  return {
    infant_alone: t('Each infant needs an adult on the same trip.', '每名免票儿童须有一名成人同行。'),
    no_connection: t('There is too little time to change between these trains.', '两趟车之间的换乘时间不足。'),
    not_combinable: t('A journey with a change cannot join a waitlist or a draw.', '中转行程不能候补或抽签。')
  };
});
