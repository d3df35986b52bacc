// The refusals of doors and verification, and why an order ended unasked, in plain words.

moreRefusals.push(function () {
  var rejoin = t('Please join the waiting room again.', '请重新排队。');
  return {
    pass_required: t('This sale has a waiting room. Please join it.', '本场需排队入场，请先排队。'),
    pass_invalid: t('Your turn was for another document or phone. ', '入场资格与所填证件或手机不符。') + rejoin,
    pass_used: t('Your turn has already made an order. ', '本次入场已下过单。') + rejoin,
    pass_expired: t('Your turn has run out. ', '入场时间已过。') + rejoin,
    pass_elsewhere: t('You have been let in on another device. Please order there.', '您已在其他设备入场，请在该设备下单。'),
    ticket_invalid: t('Your place was left for too long. ', '离开太久，排位已失效。') + rejoin,
    no_room: t('The waiting room has been lifted. You can order now.', '已无需排队，可直接下单。'),
    no_quiz: t('There is no question any more. You can order now.', '已无需答题，可直接下单。'),
    quiz_required: t('This sale asks a question first.', '本场需先答题。'),
    quiz_wrong: t('That is not the answer. Please try again.', '答案不对，请再试一次。'),
    quiz_invalid: t('That question has run out. Here is a new one.', '该题已失效，请回答新题。'),
    quiz_used: t('That answer has made an order. Here is a new question.', '该题已用于下单，请回答新题。'),
    code_required: t('This sale needs a presale code.', '需要预售码。'),
    code_invalid: t('This is not one of the presale codes.', '预售码不正确。'),
    code_used: t('This presale code has been used up.', '此预售码已用完。'),
    phone_unverified: t('Please verify this phone with a code first.', '请先用验证码验证此手机。'),
    identity_unverified: t('Each name and document has to be verified. Please send the form again.', '需核验每位的姓名和证件，请再次提交。'),
    identity_mismatch: t('The identity service does not know this name with this document.', '姓名与证件不符，未通过核验。'),
    identity_failed: t('A name and document failed the identity check.', '姓名与证件未通过核验。'),
    displaced: t('The owner of a document on this order, or staff, ended it.', '证件本人或工作人员已撤销此订单。'),
    called_off: t('The seller has called this off. What you paid goes back in full, with no fee. You need do nothing.', '售票方已取消本场次。已付款项将全额退回，不收手续费，无需申请。'),
    place_withdrawn: t('The seller has withdrawn your place and has no other. What you paid goes back in full.', '售票方已撤销该席位且无法另行安排，已付款项将全额退回。'),
    payment_declined: t('The bank did not take the money, so the tickets were released.', '银行扣款未成功，所占的票已释放。'),
    payment_returned: t('The bank took the payment back, so the tickets are no longer valid.', '银行已撤回扣款，所购的票已失效。'),
    not_owner: t('The identity service could not confirm that this document is yours. The seller’s staff can help.', '无法确认您是证件本人，请联系售票方工作人员。'),
    verifications: t('Your network has asked for too many verifications.', '您的网络验证次数过多。')
  };
});
