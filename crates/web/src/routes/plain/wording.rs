//! Times, prices and names, in the buyer's language.

use jiff::Timestamp;
use jiff::civil::Date;

use super::frame::Frame;
use super::replies::{Class, Offer, Order, Ride, Sale};

pub(super) fn date_of(time: &str) -> Option<Date> {
    time.get(.."2030-03-01".len())?.parse().ok()
}

impl Ride {
    /// How many midnights it passes.
    pub fn nights(&self) -> i32 {
        let days = date_of(&self.departs).zip(date_of(&self.arrives));
        days.map_or(0, |(first, last)| (last - first).get_days())
    }
}

impl Frame {
    pub fn day(&self, time: &str) -> String {
        let Some(date) = date_of(time) else { return time.to_owned() };
        let weekday = ["一", "二", "三", "四", "五", "六", "日"];
        let weekday = weekday[date.weekday().to_monday_zero_offset() as usize];
        let pattern = self.say("%a %-d %b %Y", "%Y年%-m月%-d日 周");
        format!("{}{}", date.strftime(pattern), self.say("", weekday))
    }

    pub fn month_and_day(&self, time: &str) -> Option<(String, i8)> {
        date_of(time).map(|date| (date.strftime(self.say("%b", "%-m月")).to_string(), date.day()))
    }

    pub fn hour<'a>(&self, time: &'a str) -> &'a str {
        time.get("2030-03-01T".len().."2030-03-01T06:00".len()).unwrap_or_default()
    }

    pub fn when(&self, time: &str) -> String {
        format!("{} {}", self.day(time), self.hour(time))
    }

    pub fn seconds_until(&self, time: &str) -> i64 {
        time.parse::<Timestamp>().map_or(0, |time| time.as_second() - self.app.node.clock().now().0)
    }

    pub fn span(&self, seconds: i64) -> String {
        match seconds.max(0) {
            seconds @ ..120 => format!("{seconds} {}", self.say("s", "秒")),
            seconds @ ..7200 => format!("{} {}", seconds / 60, self.say("min", "分钟")),
            seconds => format!("{} {}", seconds / 3600, self.say("hours", "小时")),
        }
    }

    pub fn is_some_money(&self, amount: &str) -> bool {
        amount.contains(|digit| ('1'..='9').contains(&digit))
    }

    pub fn money(&self, amount: &str, currency: &str) -> String {
        if currency == "CNY" { format!("¥{amount}") } else { format!("{currency} {amount}") }
    }

    pub fn price(&self, amount: &str, currency: &str) -> String {
        let free = || self.say("Free", "免费").to_owned();
        if self.is_some_money(amount) { self.money(amount, currency) } else { free() }
    }

    pub fn stock(&self, class: &Class) -> String {
        match class.available {
            _ if class.uncapped => self.say("Available", "有票").to_owned(),
            0 => self.say("None left now", "暂时无票").to_owned(),
            left => format!("{}{left}{}", self.say("", "余 "), self.say(" left", "")),
        }
    }

    pub fn not_on_sale(&self, sale: &Sale) -> Option<String> {
        let opens = sale.sale_opens.as_ref().filter(|opens| self.seconds_until(opens) > 0);
        (!sale.on_sale).then(|| match opens {
            _ if sale.called_off => self.say("Called off", "已取消").to_owned(),
            Some(opens) => format!("{}{}", self.say("Sale opens ", "开售时间："), self.when(opens)),
            None => self.say("Not on sale", "当前不在售").to_owned(),
        })
    }

    pub fn person(&self, number: &usize) -> String {
        format!("{}{number}{}", self.say("Person ", "第 "), self.say("", " 位"))
    }

    pub fn fares(&self) -> [(&'static str, &'static str); 6] {
        [
            ("adult", self.say("Adult", "成人")),
            ("child", self.say("Child", "儿童")),
            ("infant", self.say("Infant, no seat", "免票儿童（不占座）")),
            ("student", self.say("Student", "学生")),
            ("disability", self.say("Disability", "残疾人")),
            ("senior", self.say("Senior", "老人")),
        ]
    }

    pub fn fare(&self, name: &str) -> &'static str {
        let fares = self.fares();
        fares.iter().find(|(fare, _)| *fare == name).unwrap_or(&fares[0]).1
    }

    /// The likeliest first, and `registration` last.
    pub fn documents(&self) -> Vec<(&'static str, &'static str)> {
        let mut kinds = vec![
            ("resident_id", self.say("Chinese resident ID", "居民身份证")),
            ("passport", self.say("Passport", "护照")),
            ("military_id", self.say("Military ID", "军人证件")),
            ("hk_macao_permit", self.say("Hong Kong or Macao permit", "港澳居民通行证")),
            ("taiwan_permit", self.say("Taiwan permit", "台湾居民通行证")),
            ("registration", self.say("Registration number from staff", "工作人员发放的登记号")),
        ];
        kinds.sort_by_key(|&(kind, _)| kind != self.say("passport", "resident_id"));
        kinds
    }

    pub fn status(&self, order: &Order) -> &'static str {
        match &*order.status {
            "queued" if order.draw.is_some() => self.say("In the draw", "等待抽签"),
            "queued" => self.say("In the queue", "排队中"),
            "waiting" => self.say("On the waiting list", "候补中"),
            "held" => self.say("Held for you", "待支付"),
            "paid" => self.say("Paid", "已支付"),
            "expired" => self.say("Expired", "已过期"),
            "cancelled" => self.say("Cancelled", "已取消"),
            "submitted" => self.say("Waiting for review", "等待审核"),
            "returned" => self.say("Returned for correction", "退回修改"),
            "rejected" => self.say("Not accepted", "审核未通过"),
            _ => self.say("No tickets", "未能购票"),
        }
    }

    pub fn ticket_state(&self, state: &str) -> &'static str {
        match state {
            "wanted" => self.say("Waiting", "等待中"),
            "held" => self.say("Unpaid", "待支付"),
            "valid" => self.say("Valid", "有效"),
            "refunded" => self.say("Refunded", "已退票"),
            "changed" => self.say("Changed", "已改签"),
            "called_off" => self.say("Called off", "已取消"),
            _ => self.say("Not valid", "已失效"),
        }
    }

    /// What keeps a form for `offer` from being sent in one go, if anything does.
    pub fn barrier(&self, offer: &Offer) -> Option<&'static str> {
        let barriers = [
            (offer.exam.is_some(), "This is an application for an exam.", "这是考试报名。"),
            (offer.needs("pass"), "This sale has a waiting room.", "本场需排队入场。"),
            (offer.needs("quiz"), "This sale asks a question first.", "本场需先答题。"),
            (
                offer.needs("phone_token"),
                "This sale verifies your phone with a code.",
                "本场需短信验证手机。",
            ),
            (
                offer.needs("identity_token"),
                "This sale verifies each person's identity first.",
                "本场需先核验身份。",
            ),
        ];
        let first = barriers.into_iter().find(|(stands, ..)| *stands);
        first.map(|(_, english, chinese)| self.say(english, chinese))
    }
}
