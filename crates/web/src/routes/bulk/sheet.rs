//! Reads forms from a spreadsheet: a row for each person, and an order for each row or group.

use std::collections::{BTreeMap, HashMap};

use axum::http::HeaderValue;
use onsale_catalog::{Sheet, SheetRow};
use onsale_engine::people::check_name;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{MOST_ROWS, Options, Read};
use crate::form::{AttendeeBody, ContactBody, DocumentBody, FormBody};
use crate::problem::Problem;
use crate::wire::Text;

/// Each column's headings. The first is its name.
const COLUMNS: [&str; 27] = [
    "name|attendee|attendee name|full name|姓名",
    "document_type|id type|证件类型",
    "document_number|document|id number|证件号码|证件号|身份证号|身份证号码",
    "fare|票种",
    "group|分组",
    "offer|event|场次",
    "class|票档|席别",
    "from|出发站",
    "to|到达站",
    "train|车次",
    "contact_name|contact|联系人",
    "phone|contact phone|mobile|手机|手机号|手机号码|电话|联系电话",
    "email|contact email|邮箱",
    "qq|contact qq",
    "customer_id",
    "reference",
    "presale_code",
    "discount_code|优惠码",
    "language|语言",
    "form_id",
    "secret",
    "pay",
    "born|birth date|date of birth|出生日期",
    "card|优惠证件号",
    "seat|座位|座位号",
    "prefers",
    "address|地址|收货地址",
];

/// What a file of tickets that are already sold has besides, and what it has no use for.
const OF_SOLD: [&str; 3] = [
    "order|order number|order no|old order|订单号|订单编号",
    "price|票价",
    "date|travel date|日期|乘车日期",
];
const NOT_OF_SOLD: [&str; 7] =
    ["group", "reference", "presale_code", "discount_code", "form_id", "pay", "prefers"];

/// What people write for a document type or a fare, besides its name.
const WORDS: [(&str, &str); 14] = [
    ("身份证", "resident_id"),
    ("居民身份证", "resident_id"),
    ("id_card", "resident_id"),
    ("护照", "passport"),
    ("军官证", "military_id"),
    ("港澳居民来往内地通行证", "hk_macao_permit"),
    ("回乡证", "hk_macao_permit"),
    ("台胞证", "taiwan_permit"),
    ("台湾居民来往大陆通行证", "taiwan_permit"),
    ("成人", "adult"),
    ("儿童", "child"),
    ("免费儿童", "infant"),
    ("学生", "student"),
    ("残军", "disability"),
];

/// What a Chinese ticket has in place of a seat.
const STANDING: &str = "无座";

pub(super) struct FormSheet {
    sheet: Sheet,
    options: Options,
    /// By name, where the file has them.
    columns: HashMap<&'static str, usize>,
    metadata: Vec<(String, usize)>,
}

fn name_of(headings: &str) -> &str {
    headings.split('|').next().unwrap_or(headings)
}

fn word(text: Text) -> Text {
    let plain = text.to_lowercase().replace([' ', '-'], "_");
    let known = WORDS.iter().find(|(written, _)| *written == plain.trim_end_matches('票'));
    Text(known.map_or(plain.into(), |(_, name)| (*name).into()))
}

/// A column of numbers that has blanks is often saved like `13800138000.0`.
fn digits(text: Text) -> Text {
    match text.split_once('.') {
        Some((whole, "0" | "00")) if whole.bytes().all(|byte| byte.is_ascii_digit()) => {
            Text(whole.to_owned().into())
        }
        _ => text,
    }
}

impl FormSheet {
    pub fn read(bytes: &[u8], options: Options) -> Result<FormSheet, Problem> {
        let sheet = FormSheet::read_columns(bytes, options, &COLUMNS[..1], &COLUMNS)?;
        sheet.require("offer", &sheet.options.offer)?;
        sheet.require("class", &sheet.options.class)?;
        Ok(sheet)
    }

    /// Tickets that another system has sold. A train and a date can stand for the offer.
    pub fn read_sold(bytes: &[u8], options: Options) -> Result<FormSheet, Problem> {
        let of_forms = COLUMNS.into_iter().filter(|names| !NOT_OF_SOLD.contains(&name_of(names)));
        let (required, all) = ([COLUMNS[0], OF_SOLD[0], OF_SOLD[1]], of_forms.chain(OF_SOLD));
        let sheet = FormSheet::read_columns(bytes, options, &required, &all.collect::<Vec<_>>())?;
        if !sheet.columns.contains_key("train") {
            sheet.require("offer", &sheet.options.offer)?;
        }
        sheet.require("class", &sheet.options.class)?;
        Ok(sheet)
    }

    fn require(&self, name: &str, default: &Option<String>) -> Result<(), Problem> {
        if default.is_none() && !self.columns.contains_key(name) {
            let remedy = format!("add one, or name it for all rows with --{name} or ?{name}=");
            return Err(Problem::invalid_file(format_args!(
                "the file has no column `{name}`; {remedy}"
            )));
        }
        Ok(())
    }

    fn read_columns(
        bytes: &[u8],
        options: Options,
        required: &[&str],
        all: &[&'static str],
    ) -> Result<FormSheet, Problem> {
        let sheet =
            Sheet::read("the file", bytes, options.encoding.as_deref(), required, MOST_ROWS);
        let how = "name its encoding, like --encoding GB18030 or ?encoding=GB18030";
        let sheet = sheet.map_err(|error| Problem::invalid_file(error.or_name_encoding(how)))?;
        let columns: HashMap<_, _> =
            all.iter().filter_map(|names| Some((name_of(names), sheet.column(names)?))).collect();
        if sheet.rows().is_empty() {
            return Err(Problem::invalid_file("the file has no rows below its header"));
        }
        let metadata = sheet.headings().iter().zip(0..).filter_map(|(heading, column)| {
            let (prefix, name) = heading.trim().split_once('.')?;
            prefix.eq_ignore_ascii_case("metadata").then(|| (name.to_owned(), column))
        });
        Ok(FormSheet { metadata: metadata.collect(), sheet, options, columns })
    }

    pub fn rows(&self) -> usize {
        self.sheet.rows().len()
    }

    pub fn lines(&self) -> impl Iterator<Item = usize> {
        self.sheet.rows().iter().map(|row| row.line)
    }

    /// Percent-encoded and joined by commas, so that a mistyped heading can be noticed.
    pub fn ignored_columns(&self) -> Option<HeaderValue> {
        let is_read =
            |at| self.columns.values().chain(self.metadata.iter().map(|m| &m.1)).any(|&c| c == at);
        let headings = self.sheet.headings().iter().enumerate();
        let ignored =
            headings.filter(|(at, heading)| !heading.is_empty() && !is_read(*at)).take(20);
        let short = ignored.map(|(_, heading)| heading.chars().take(30).collect::<String>());
        let names: Vec<_> =
            short.map(|name| utf8_percent_encode(&name, NON_ALPHANUMERIC).to_string()).collect();
        HeaderValue::try_from(names.join(",")).ok().filter(|names| !names.is_empty())
    }

    /// The rows that have the same text in a column, in the order of their first rows.
    pub fn groups(&self, column: &str) -> Vec<Vec<&SheetRow>> {
        let (mut groups, mut by_name) = (Vec::<Vec<&SheetRow>>::new(), HashMap::new());
        for row in self.sheet.rows() {
            let group = self.cell(row, column).ok().flatten().map(|group| group.0);
            match group.map(|group| *by_name.entry(group).or_insert(groups.len())) {
                Some(earlier) if earlier < groups.len() => groups[earlier].push(row),
                _ => groups.push(vec![row]),
            }
        }
        groups
    }

    pub fn forms(&self) -> impl Iterator<Item = Read<'_>> {
        self.groups("group").into_iter().map(|rows| {
            let required = |name| {
                let text = self.shared(&rows, name)?.or_else(|| self.default(name));
                text.ok_or_else(|| Problem::invalid(name, "is required"))
            };
            let form = self.form(&rows, || Ok((required("offer")?, required("class")?)));
            (rows.iter().map(|row| row.line).collect(), form)
        })
    }

    /// The offer or class for rows that name none.
    pub fn default(&self, name: &str) -> Option<Text<'_>> {
        let text = match name {
            "offer" => &self.options.offer,
            "class" => &self.options.class,
            _ => &None,
        };
        text.as_deref().map(|text| Text(text.into()))
    }

    pub fn cell<'a>(&self, row: &'a SheetRow, name: &str) -> Result<Option<Text<'a>>, Problem> {
        let cell = self.columns.get(name).map_or(Ok(""), |&column| row.cell(column));
        let cell = cell.map_err(|cause| Problem::invalid(name, cause))?;
        Ok((!cell.is_empty()).then_some(Text(cell.into())))
    }

    pub fn seat<'a>(&self, row: &'a SheetRow) -> Result<Option<Text<'a>>, Problem> {
        Ok(self.cell(row, "seat")?.filter(|seat| &**seat != STANDING))
    }

    /// What the rows of a group say of their order. They may leave it blank, but not disagree.
    fn shared<'a>(&self, rows: &[&'a SheetRow], name: &str) -> Result<Option<Text<'a>>, Problem> {
        let mut first: Option<Text> = None;
        for row in rows {
            match (self.cell(row, name)?, &first) {
                (Some(cell), Some(first)) if *cell != **first => {
                    return Err(Problem::invalid(
                        name,
                        format_args!("line {} differs from the rest of its group", row.line),
                    ));
                }
                (cell, _) => first = first.or(cell),
            }
        }
        Ok(first)
    }

    fn attendee<'a>(&self, row: &'a SheetRow) -> Result<AttendeeBody<'a>, Problem> {
        if let Some(fault) = row.fault() {
            return Err(Problem::invalid(format!("line {}", row.line), fault));
        }
        // Grouping passed over a cell that cannot be read.
        self.cell(row, "group")?;
        // It may stand in for the contact's name, which would then get the blame.
        let name = self.cell(row, "name")?.unwrap_or(Text("".into()));
        check_name(&name).map_err(|cause| {
            Problem::invalid("name", format_args!("on line {}: {cause}", row.line))
        })?;
        let r#type = self.cell(row, "document_type")?.map_or(Text("resident_id".into()), word);
        Ok(AttendeeBody {
            name,
            document: self
                .cell(row, "document_number")?
                .map(|number| DocumentBody { r#type, number }),
            fare: self.cell(row, "fare")?.map(word),
            born: self.cell(row, "born")?,
            card: self.cell(row, "card")?,
            seat: self.seat(row)?,
            prefers: self.cell(row, "prefers")?,
            wheelchair: None,
            identity_token: None,
        })
    }

    pub fn form<'a>(
        &'a self,
        rows: &[&'a SheetRow],
        offer_and_class: impl FnOnce() -> Result<(Text<'a>, Text<'a>), Problem>,
    ) -> Result<FormBody<'a>, Problem> {
        let attendees = rows.iter().map(|row| self.attendee(row)).collect::<Result<Vec<_>, _>>()?;
        let shared = |name| self.shared(rows, name);
        let (offer, class) = offer_and_class()?;
        // Each person may have their own phone; the group's contact is its first.
        let first = |name| self.cell(rows[0], name);
        let name = first("contact_name")?.unwrap_or_else(|| Text(attendees[0].name.0.clone()));
        let (sex, document, bank, account) = Default::default();
        let (phone, email, qq) =
            (first("phone")?.map(digits), first("email")?, first("qq")?.map(digits));
        let mut metadata = BTreeMap::new();
        for (name, column) in &self.metadata {
            let text = rows[0]
                .cell(*column)
                .map_err(|cause| Problem::invalid(format!("metadata.{name}"), cause))?;
            metadata.extend((!text.is_empty()).then(|| (name.clone(), text.to_owned())));
        }
        let (issued_at, pass, quiz, phone_token) = Default::default();
        Ok(FormBody {
            contact: ContactBody { name, phone, email, qq, sex, document, bank, account },
            offer,
            class,
            from: shared("from")?,
            to: shared("to")?,
            train: shared("train")?,
            form_id: shared("form_id")?,
            secret: shared("secret")?,
            pay: shared("pay")?,
            discount_code: shared("discount_code")?,
            language: first("language")?,
            presale_code: shared("presale_code")?,
            customer_id: shared("customer_id")?,
            reference: first("reference")?,
            metadata: Some(metadata),
            address: shared("address")?,
            change_seats: None,
            consent: None,
            onward: None,
            waitlist: None,
            answers: None,
            photo: None,
            replaces: None,
            attendees,
            issued_at,
            pass,
            quiz,
            phone_token,
        })
    }
}
