// The refusals of applications, and why one ended unasked, in plain words.

moreRefusals.push(function () {
  return {
    wrong_stage: t('The application has moved on. Please look at it again.', '报名状态已变化，请返回查看。'),
    no_desk: t('There is an admission card once the fee is paid and rooms are assigned.', '缴费且考场编排完成后才有准考证。'),
    photos: t('Your network has sent too many photos.', '您的网络上传照片过多。'),
    too_late: t('It is too late to do this here. Please ask the seller.', '已过自助办理时间，请联系售票方。'),
    not_replaceable: t('This cannot replace your application. It has to be for the same person and another post, with the same secret.', '无法改报：须为同一考生、不同职位，且订单密码相同。'),
    not_corrected: t('It was not corrected in time.', '未在截止前完成修改。'),
    not_reviewed: t('The review closed before it was approved.', '审核已截止，未获通过。'),
    switched: t('You applied for another post in its place. What you paid goes back.', '您已改报其他职位，已缴费用将退回。')
  };
});
