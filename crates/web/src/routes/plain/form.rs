//! The order form: its fields, and the JSON form that they make.

use askama::Template;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::catalog::Terms;
use serde_json::{Value, json};

use super::fields::{Field, Hidden, Typed, mark};
use super::frame::{Frame, segment};
use super::refusals::Refused;
use super::replies::{Class, Offer, RefundStep};
use super::visit::Visit;

/// The fields that say which offer and ride a form is for.
const AIM: [&str; 4] = ["offer", "from", "to", "train"];

impl Typed {
    pub fn people(&self) -> usize {
        self.get("people").parse().unwrap_or(1).clamp(1, Terms::MOST_ATTENDEES.into())
    }

    pub fn of_person(&self, index: usize, field: &str) -> Option<&str> {
        self.given(&format!("attendees[{index}].{field}"))
    }

    /// The first person, unless another is named.
    pub fn contact_name(&self) -> &str {
        self.given("contact.name").or(self.of_person(0, "name")).unwrap_or_default()
    }

    fn aim(&self) -> [(&str, &str); 4] {
        AIM.map(|name| (name, self.get(name)))
    }

    /// What is ordered, by and for whom.
    pub fn order(&self) -> Value {
        let attendees = (0..self.people()).map(|index| {
            let own = |field| self.of_person(index, field);
            let document = own("document.number").map(|number| {
                json!({"type": own("document.type").unwrap_or_default(), "number": number})
            });
            json!({
                "name": own("name").unwrap_or_default(), "document": document, "fare": own("fare"),
                "born": own("born"), "card": own("card"), "prefers": own("prefers"),
                "wheelchair": own("wheelchair").map(|_| true),
            })
        });
        let (phone, email) = (self.given("contact.phone"), self.given("contact.email"));
        let mut form = json!({
            "offer": self.get("offer"),
            "class": self.get("class"),
            "contact": {"name": self.contact_name(), "phone": phone, "email": email},
            "attendees": attendees.collect::<Vec<_>>(),
        });
        for name in ["from", "to", "train", "address", "discount_code"] {
            form[name] = self.given(name).into();
        }
        form
    }

    /// The whole form, as `POST /v1/orders` takes it.
    pub fn form(&self, frame: &Frame) -> Value {
        let mut form = self.order();
        for name in ["form_id", "issued_at", "secret", "consent", "presale_code"] {
            form[name] = self.given(name).into();
        }
        form["language"] = frame.say("en", "zh-CN").into();
        form
    }
}

fn person_fields(frame: &Frame, offer: &Offer, typed: &Typed, index: usize) -> Vec<Field> {
    let field = |name, english, chinese| {
        Field::new(typed, format!("attendees[{index}].{name}"), frame.say(english, chinese))
    };
    let mut fields = vec![field("name", "Name", "姓名").with("required")];
    let mut kinds = frame.documents();
    kinds.retain(|&(kind, _)| {
        offer.identifies_by(if kind == "registration" { kind } else { "document" })
    });
    if !kinds.is_empty() {
        fields.push(field("document.type", "Document", "证件类型").among(kinds));
        fields.push(match ["phone", "email", "qq"].iter().any(|kind| offer.identifies_by(kind)) {
            true => field("document.number", "Document number (optional)", "证件号码（选填）"),
            false => field("document.number", "Document number", "证件号码").with("required"),
        });
    }
    if !offer.fares.is_empty() {
        let fares = frame.fares().into_iter();
        let fares = fares.filter(|&(fare, _)| fare == "adult" || offer.fares.contains_key(fare));
        fields.push(field("fare", "Fare", "票种").among(fares.collect()));
    }
    fields
}

/// Those that most people leave blank.
fn rare_fields(frame: &Frame, offer: &Offer, typed: &Typed, index: usize) -> Vec<Field> {
    let say = |english, chinese| frame.say(english, chinese);
    let field = |name, label| Field::new(typed, format!("attendees[{index}].{name}"), label);
    let wishes = vec![
        ("", say("Any", "不限")),
        ("window", say("Window", "靠窗")),
        ("aisle", say("Aisle", "靠过道")),
        ("lower", say("Lower berth", "下铺")),
        ("middle", say("Middle berth", "中铺")),
        ("upper", say("Upper berth", "上铺")),
    ];
    let uses = vec![("", say("No", "否")), ("yes", say("Yes", "是"))];
    let fields = [
        (
            offer.asks_age,
            field("born", say("Date of birth, for a fare by age", "出生日期（按年龄优惠时填写）"))
                .with("type=date"),
        ),
        (
            offer.fares.values().any(|fare| fare.card),
            field("card", say("Number of the concession card", "优惠证件号码")),
        ),
        (
            offer.ride.is_some() && offer.classes.iter().any(|class| class.numbered),
            field("prefers", say("Seat wish, if free", "座位偏好（尽量满足）")).among(wishes),
        ),
        (
            offer.classes.iter().any(|class| class.wheelchair),
            field("wheelchair", say("Uses a wheelchair", "使用轮椅")).among(uses),
        ),
    ];
    fields.into_iter().filter_map(|(is_asked, field)| is_asked.then_some(field)).collect()
}

struct Person {
    usual: Vec<Field>,
    rare: Vec<Field>,
}

impl Person {
    fn is_unfolded(&self) -> bool {
        self.rare.iter().any(|field| field.error.is_some() || !field.value.is_empty())
    }
}

#[derive(Template)]
#[template(path = "plain/form.html")]
pub(super) struct FormPage<'a> {
    frame: &'a Frame,
    offer: &'a Offer,
    typed: &'a Typed,
    people: Vec<Person>,
    contact: [Field; 3],
    others: Vec<Field>,
    /// These two are drawn by the form itself.
    class: Field,
    consent: Field,
    /// A refusal that is about no field.
    notice: Option<String>,
}

impl<'a> FormPage<'a> {
    pub fn new(frame: &'a Frame, offer: &'a Offer, typed: &'a Typed) -> FormPage<'a> {
        let field =
            |name: &str, english, chinese| Field::new(typed, name, frame.say(english, chinese));
        let people = (0..typed.people().min(offer.max_attendees)).map(|index| Person {
            usual: person_fields(frame, offer, typed, index),
            rare: rare_fields(frame, offer, typed, index),
        });
        let others = [
            (
                offer.delivery,
                field("address", "Delivery address", "收货地址")
                    .with("required maxlength=300 autocomplete=street-address"),
            ),
            (offer.needs("presale_code"), field("presale_code", "Presale code", "预售码")),
            (
                offer.takes_discounts,
                field("discount_code", "Discount code (optional)", "优惠码（选填）"),
            ),
        ];
        FormPage {
            frame,
            offer,
            typed,
            people: people.collect(),
            contact: [
                field("contact.phone", "Phone", "手机").with("type=tel autocomplete=tel"),
                field("contact.email", "or e-mail", "或邮箱").with("type=email autocomplete=email"),
                field("contact.name", "Name, if not the first person", "姓名（默认为第 1 位）"),
            ],
            others: others
                .into_iter()
                .filter_map(|(asked, field)| asked.then_some(field))
                .collect(),
            class: field("class", "", ""),
            consent: field("consent", "", ""),
            notice: None,
        }
    }

    pub fn refuse(mut self, refused: &Refused) -> Response {
        let about = refused.about().map(|field| match field {
            "contact.name" if self.typed.given("contact.name").is_none() => "attendees[0].name",
            field => field,
        });
        let people =
            self.people.iter_mut().flat_map(|one| one.usual.iter_mut().chain(&mut one.rare));
        let own = self.contact.iter_mut().chain(&mut self.others);
        let fields = people.chain(own).chain([&mut self.class, &mut self.consent]);
        self.notice = mark(fields, about, self.frame.explain(refused));
        self.frame.private(refused.status, &self)
    }

    /// After the list of people has changed, the browser goes to its end.
    pub fn at_last_person(mut self) -> Response {
        if let Some(last) = self.people.last_mut() {
            last.usual[0].has_focus = true;
        }
        self.frame.private(StatusCode::OK, &self)
    }

    fn aim(&self) -> Hidden<'_> {
        Hidden(self.typed.aim().into_iter().filter(|(_, value)| !value.is_empty()).collect())
    }

    fn is_chosen(&self, class: &Class) -> bool {
        let classes = || self.offer.classes.iter();
        let named = classes().find(|class| class.id == self.class.value);
        let chosen = named.or(classes().find(|class| class.available > 0)).or(classes().next());
        chosen.is_some_and(|chosen| chosen.id == class.id)
    }

    fn has_agreed(&self) -> bool {
        self.offer.shop.consent.as_ref() == Some(&self.consent.value)
    }

    fn coming_fees(&self) -> Vec<&RefundStep> {
        let steps = self.offer.refund_fees.iter().flat_map(|fees| &fees.steps);
        steps.filter(|step| self.frame.seconds_until(&step.until) > 0).collect()
    }

    fn offline_link(&self) -> String {
        self.frame.link_with("/offline", &self.typed.aim())
    }
}

#[derive(Template)]
#[template(path = "plain/barrier.html")]
struct BarrierPage<'a> {
    frame: &'a Frame,
    offer: &'a Offer,
    barrier: &'static str,
    /// What could not be had.
    consequence: &'static str,
    main_page: String,
}

/// For an offer that only the main page can order.
pub(super) fn barred(
    frame: &Frame,
    offer: &Offer,
    status: StatusCode,
    consequence: &'static str,
) -> Option<Response> {
    let barrier = frame.barrier(offer)?;
    let ride = offer.ride.iter().flat_map(|ride| [&ride.from, &ride.to, &ride.train]);
    let parts: Vec<_> = [&offer.offer].into_iter().chain(ride).map(|part| segment(part)).collect();
    let main_page = format!("/#buy/{}", parts.join("/"));
    Some(frame.private(status, &BarrierPage { frame, offer, barrier, consequence, main_page }))
}

pub(super) fn needs_script(frame: &Frame, offer: &Offer) -> Option<Response> {
    let consequence = frame.say(
        "That takes JavaScript, so it can only be ordered on the main page.",
        "这需要 JavaScript，只能在完整版页面下单。",
    );
    barred(frame, offer, StatusCode::OK, consequence)
}

/// The order form, without JavaScript
///
/// It has no form id, secret or time mark, so caches may keep it.
#[utoipa::path(get, path = "/plain/buy", tag = "plain",
    params(("offer" = String, Query), ("from" = Option<String>, Query), ("to" = Option<String>, Query),
        ("train" = Option<String>, Query), ("class" = Option<String>, Query)),
    responses((status = 200, description = "The form.", body = String, content_type = "text/html")))]
pub(super) async fn buy(mut visit: Visit) -> Response {
    // A link fills in nobody's details, and agrees to nothing.
    let mut typed = Typed::default();
    for name in AIM.into_iter().chain(["class"]) {
        typed.set(name, visit.frame.query.get(name));
    }
    let (offer, frame) = (visit.offer(&typed).await, &visit.frame);
    match offer {
        Ok(offer) => needs_script(frame, &offer)
            .unwrap_or_else(|| frame.public(&FormPage::new(frame, &offer, &typed))),
        Err(refused) => frame.refuse(&refused, None),
    }
}
