//! Refusals in plain words, and the page that has nothing else to say.

use std::time::Duration;

use askama::Template;
use axum::body::Body;
use axum::http::{Request, StatusCode, header};
use axum::response::Response;
use onsale_node::NodeError;
use serde::Deserialize;

use super::fields::Typed;
use super::frame::Frame;
use crate::app::App;
use crate::problem::Problem;

/// A problem, as a client reads it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Refused {
    #[serde(skip)]
    pub status: StatusCode,
    /// In seconds.
    pub wait: Option<u32>,
    pub code: Box<str>,
    pub detail: Box<str>,
    pub field: Option<Box<str>>,
    pub limit: Option<Box<str>>,
    pub opens_at: Option<Box<str>>,
    pub may_return_at: Option<Box<str>>,
}

impl From<Problem> for Refused {
    fn from(problem: Problem) -> Refused {
        let refused = serde_json::from_str(&problem.to_json()).unwrap_or_default();
        let wait = problem.retry_after().map(|wait| wait.as_secs().max(1) as u32);
        Refused { status: problem.status(), wait, ..refused }
    }
}

impl Refused {
    /// Whether sending the same again later may do.
    pub fn is_passing(&self) -> bool {
        self.status == StatusCode::TOO_MANY_REQUESTS || self.status.is_server_error()
    }

    /// The field of the form that it is about.
    pub fn about(&self) -> Option<&str> {
        match &*self.code {
            "sold_out" => Some("class"),
            "consent_required" | "consent_outdated" => Some("consent"),
            "discount_invalid" | "discount_used" => Some("discount_code"),
            "code_required" | "code_invalid" | "code_used" => Some("presale_code"),
            _ => self.field.as_deref(),
        }
    }
}

/// By code or limit, in English and Chinese.
#[rustfmt::skip]
const CAUSES: &[(&str, &str, &str)] = &[
    ("overloaded", "It is very busy.", "当前人数较多。"),
    ("document", "These details were sent too often.", "这些信息提交过于频繁。"),
    ("phone", "These details were sent too often.", "这些信息提交过于频繁。"),
    ("secrets", "Too many wrong secrets came from your network.", "您的网络输错密码的次数过多。"),
    ("unpaid_per_network", "Your network holds too many unpaid tickets.", "您的网络未支付的票过多。"),
    ("cooling_down", "Too many of your orders went unpaid.", "您多次下单未支付。"),
    ("rate_limited", "Too many requests came from your network.", "您的网络请求过多。"),
    ("not_on_sale", "It is not on sale now.", "当前不在售。"),
    ("sold_out", "Not enough tickets are left.", "余票不足。"),
    ("person_limit", "One of these people already has a ticket or an order, or is listed twice.", "有人已有此票或订单，或重复填写。"),
    ("phone_limit", "This contact cannot order any more.", "此联系方式的订单已达上限。"),
    ("not_registered", "This name and number are not registered.", "姓名与登记号不符。"),
    ("trip_conflict", "One of these people is on another train at that time.", "有人的行程冲突。"),
    ("infant_alone", "Each infant needs an adult on the same trip.", "每名免票儿童须有一名成人同行。"),
    ("unpaid_limit", "Pay or cancel your other orders first.", "请先支付或取消其他订单。"),
    ("amount_limit", "This costs more than one order may.", "金额超出单笔订单上限。"),
    ("form_expired", "The form was over an hour old. Please send it again.", "表单已超过一小时，请重新提交。"),
    ("consent_required", "Please tick this to go on.", "请勾选后继续。"),
    ("consent_outdated", "The terms have changed. Please read them, and agree again.", "条款已更新，请阅读后重新同意。"),
    ("discount_invalid", "This discount code is not valid.", "优惠码无效或已过期。"),
    ("discount_used", "This discount code has been used up.", "此优惠码已用完。"),
    ("code_required", "This sale needs a presale code.", "需要预售码。"),
    ("code_invalid", "This is not one of the presale codes.", "预售码不正确。"),
    ("code_used", "This presale code has been used up.", "此预售码已用完。"),
    ("unknown_order", "No order matches these details.", "没有找到订单，请核对。"),
    ("unknown_offer", "This is not on sale here.", "没有这个项目。"),
    ("unknown_stop", "No such station.", "没有这个车站。"),
    ("unknown_method", "It cannot be paid that way.", "不支持此支付方式。"),
    ("not_payable", "It can no longer be paid.", "已无法支付。"),
    ("too_late", "It is too late to do this here. Please ask the seller.", "已过自助办理时间，请联系售票方。"),
    ("shipped", "It has been shipped. Please ask the seller.", "商品已发货，请联系售票方。"),
    ("ticket_used", "A ticket has been used. Please ask the seller.", "有票已检票使用，请联系售票方。"),
    ("costs_more", "The fee has risen, so nothing was done. Please look at the new sum.", "手续费已变化，尚未办理。请确认新的金额。"),
    ("called_off", "The seller has called this off. What you paid goes back in full.", "售票方已取消本场次，已付款项将全额退回。"),
    ("place_withdrawn", "The seller has withdrawn your place. What you paid goes back in full.", "售票方已撤销该席位，已付款项将全额退回。"),
    ("identity_failed", "A name and document failed the identity check.", "姓名与证件未通过核验。"),
    ("displaced", "The owner of a document on this order, or staff, ended it.", "证件本人或工作人员已撤销此订单。"),
    ("payment_declined", "The bank did not take the money.", "银行扣款未成功。"),
    ("payment_returned", "The bank took the payment back.", "银行已撤回扣款。"),
    ("too_large", "The form is too long.", "填写的内容过长。"),
];

/// The checks' own words are English. These go by the end of the field's path.
const FIELDS_IN_CHINESE: &[(&str, &str)] = &[
    ("name", "请填写正确的姓名。"),
    ("number", "证件号码有误，请核对。"),
    ("document", "请填写证件号码。"),
    ("phone", "请填写正确的手机号码，或填写邮箱。"),
    ("email", "邮箱格式有误，请核对。"),
    ("fare", "此票种不适用：请核对年龄，以及该票种适用的席别和日期。"),
    ("born", "请填写正确的出生日期。"),
    ("card", "请填写正确的优惠证件号码。"),
    ("address", "请填写收货地址，最多 300 字。"),
    ("class", "不能选择此类别，请另选。"),
    ("date", "请按 2027-01-31 的格式填写日期。"),
];

impl Frame {
    pub fn cause(&self, code: &str) -> Option<&'static str> {
        let listed = CAUSES.iter().find(|(listed, ..)| *listed == code);
        listed.map(|(_, english, chinese)| self.say(english, chinese))
    }

    pub fn explain(&self, refused: &Refused) -> String {
        let named = refused.limit.iter().chain([&refused.code]).find_map(|code| self.cause(code));
        let mut text = named.map_or_else(|| self.unlisted(refused), str::to_owned);
        let times = [
            (&refused.opens_at, self.say(" It opens: ", "开售时间：")),
            (&refused.may_return_at, self.say(" Unpaid ones may return: ", "未支付的票可能退回：")),
        ];
        for (time, label) in times {
            text.extend(time.as_ref().map(|time| format!("{label}{}", self.when(time))));
        }
        text
    }

    fn unlisted(&self, Refused { detail, field, .. }: &Refused) -> String {
        let field = field.as_deref().unwrap_or_default();
        let of_field = FIELDS_IN_CHINESE.iter().find(|(end, _)| field.ends_with(end));
        let other = if field.is_empty() {
            "暂时无法办理，请联系售票方。"
        } else {
            "填写有误，请核对。"
        };
        let chinese = self.say("", of_field.map_or(other, |(_, words)| words));
        match detail.strip_prefix(&format!("{field}: ")) {
            _ if !chinese.is_empty() => chinese.to_owned(),
            Some(cause) if cause.starts_with("is required") => "Please fill this in.".to_owned(),
            Some(cause) => cause.to_owned(),
            None if detail.is_empty() => "Something went wrong.".to_owned(),
            None => detail.to_string(),
        }
    }

    /// `posted` is what came with the request, which can then be sent again as it is.
    pub fn refuse(&self, refused: &Refused, posted: Option<&Typed>) -> Response {
        let is_passing = refused.is_passing();
        let wait = refused.wait.filter(|_| is_passing);
        let page = RefusalPage {
            frame: self,
            is_passing,
            cause: self.explain(refused),
            wait: wait.map(|seconds| self.span(seconds.into())),
            posted: posted.filter(|_| is_passing),
        };
        let mut response = self.private(refused.status, &page);
        let headers = response.headers_mut();
        headers.extend(wait.map(|wait| (header::RETRY_AFTER, wait.into())));
        headers.extend(wait.filter(|_| !self.is_post).map(|wait| (header::REFRESH, wait.into())));
        response
    }
}

#[derive(Template)]
#[template(path = "plain/refusal.html")]
struct RefusalPage<'a> {
    frame: &'a Frame,
    is_passing: bool,
    cause: String,
    wait: Option<String>,
    posted: Option<&'a Typed>,
}

/// For a request that is over its network's limit or, without such a problem, is shed.
pub(crate) async fn turn_away(
    app: &'static App,
    (too_many, shed): (Option<Problem>, Option<Duration>),
    request: Request<Body>,
) -> Response {
    let (mut head, body) = request.into_parts();
    let frame = Frame::new(app, &mut head);
    let mut refused = Refused::from(too_many.unwrap_or_else(|| NodeError::Busy.into()));
    refused.wait = shed.map(|wait| wait.as_secs() as u32).or(refused.wait);
    let posted = if frame.is_post { Typed::read(body).await.ok() } else { None };
    frame.refuse(&refused, posted.as_ref())
}
