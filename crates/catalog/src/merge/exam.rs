//! Lays an exam and its posts over a catalog. However many posts change, that is one [`Change`].

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use onsale_engine::catalog::{Capacity, Event, Exam, ExamRoom};
use onsale_engine::values::Id;

use super::{Change, Listing};
use crate::words::{counted, grouped, listed};

/// How many kinds of change to posts are spelt out.
const MOST_KINDS: usize = 20;

pub(super) fn overlay(
    exams: &mut Vec<Arc<Exam>>,
    events: &mut Vec<Arc<Event>>,
    mut exam: Exam,
    mut posts: Vec<Event>,
) -> Option<Change> {
    let index = exams.iter().position(|old| old.id == exam.id);
    let mut indexes: HashMap<Id, usize> = events.iter().map(|e| e.id.clone()).zip(0..).collect();
    let places: Vec<Option<usize>> = posts.iter().map(|post| indexes.remove(&post.id)).collect();
    let mut left: Vec<usize> =
        indexes.into_values().filter(|&at| is_of(&events[at], &exam)).collect();
    left.sort_unstable();

    let mut details = match index.map(|index| &exams[index]) {
        Some(old) => {
            align(old, &mut exam, &mut posts, events, &left);
            differences(old, &exam)
        }
        None => summary(&exam, &posts),
    };
    let mut tally = Tally::default();
    let followers: Vec<_> =
        left.iter().map(|&at| (following(&events[at], &posts[0]), Some(at))).collect();
    for (post, place) in posts.into_iter().zip(places).chain(followers) {
        match place.map(|at| &mut events[at]) {
            Some(old) if **old == post => {}
            Some(old) => {
                tally.note(old, &post, &exam);
                *old = Arc::new(post);
            }
            None => {
                tally.added += usize::from(index.is_some());
                events.push(Arc::new(post));
            }
        }
    }
    details.extend(tally.lines());
    if !left.is_empty() && !details.is_empty() {
        let (count, ids) = (counted(left.len(), "post"), left.iter().map(|&at| &events[at].id));
        details.push(format!("{count} not in the file, still on sale: {}", listed(ids)));
    }

    let id = exam.id.clone();
    match index {
        Some(index) if *exams[index] == exam => {}
        Some(index) => exams[index] = Arc::new(exam),
        None => exams.push(Arc::new(exam)),
    }
    (!details.is_empty()).then(|| Change { id, kind: "exam", created: index.is_none(), details })
}

/// A post that the file lacks, with the times and terms of one that it has.
fn following(left: &Event, listed: &Event) -> Event {
    // Its fee would be another sum in another currency.
    let model = if left.terms.currency == listed.terms.currency { listed } else { left };
    let mut terms = model.terms.clone();
    terms.booking.limit_group = left.terms.booking.limit_group.clone();
    Event {
        id: left.id.clone(),
        name: left.name.clone(),
        terms,
        zone: listed.zone.clone(),
        starts: listed.starts,
        sale_opens: listed.sale_opens,
        sale_closes: listed.sale_closes,
        classes: left.classes.clone(),
        post: left.post.clone(),
    }
}

fn is_of(event: &Event, exam: &Exam) -> bool {
    event.post.as_ref().is_some_and(|post| post.exam == exam.id)
}

fn details_of(event: &Event) -> &[String] {
    event.post.as_ref().map_or(&[], |post| &post.details)
}

/// Keeps every post's details under the exam's columns. A column that the file has dropped stays
/// for as long as a post that is `left` out of the file has something in it.
fn align(
    old: &Exam,
    new: &mut Exam,
    posts: &mut [Event],
    events: &mut [Arc<Event>],
    left: &[usize],
) {
    for (index, column) in old.columns.iter().enumerate() {
        let is_filled = |&at: &usize| !details_of(&events[at])[index].is_empty();
        if !new.columns.contains(column) && left.iter().any(is_filled) {
            new.columns.push(column.clone());
        }
    }
    for post in posts.iter_mut().filter_map(|event| event.post.as_mut()) {
        post.details.resize(new.columns.len(), String::new());
    }
    if new.columns == old.columns {
        return;
    }
    let origin = |column| old.columns.iter().position(|own| own == column);
    let origins: Vec<Option<usize>> = new.columns.iter().map(origin).collect();
    for &at in left {
        if let Some(post) = &mut Arc::make_mut(&mut events[at]).post {
            let moved =
                |at: &Option<usize>| at.map_or(String::new(), |at| post.details[at].clone());
            post.details = origins.iter().map(moved).collect();
        }
    }
}

#[derive(Default)]
struct Tally {
    added: usize,
    changed: usize,
    /// Each line, with the first post that has it and how many do.
    kinds: Vec<(String, Id, usize)>,
    has_more_kinds: bool,
}

impl Tally {
    fn note(&mut self, old: &Event, new: &Event, exam: &Exam) {
        self.changed += 1;
        let mut lines = new.differences(old);
        // The one class is named after its post.
        lines.retain(|line| !line.starts_with("class post: name "));
        if !is_of(old, exam) {
            lines = vec!["replaces the event with this id".to_owned()];
        } else if details_of(old) != details_of(new) {
            lines.push("details changed".to_owned());
        }
        for line in lines {
            let line = (line.trim_start_matches("class post: "))
                .replace(&grouped(Capacity::UNCAPPED.size() as usize), "uncapped");
            if let Some(kind) = self.kinds.iter_mut().find(|kind| kind.0 == line) {
                kind.2 += 1;
            } else if self.kinds.len() < MOST_KINDS {
                self.kinds.push((line, new.id.clone(), 1));
            } else {
                self.has_more_kinds = true;
            }
        }
    }

    fn lines(self) -> Vec<String> {
        let counts = [(self.added, "added"), (self.changed, "changed")].into_iter();
        let counts = counts.filter(|&(count, _)| count > 0);
        let counts = counts.map(|(count, how)| format!("{} {how}", counted(count, "post")));
        let kinds = self.kinds.into_iter().map(|(line, first, count)| match count {
            1 => format!("{first}: {line}"),
            _ => format!("{}: {line}", counted(count, "post")),
        });
        counts.chain(kinds).chain(self.has_more_kinds.then(|| "and more".to_owned())).collect()
    }
}

fn summary(exam: &Exam, posts: &[Event]) -> Vec<String> {
    let first = &posts[0];
    let is_uncapped = |post: &&Event| post.classes[0].capacity == Capacity::UNCAPPED;
    let uncapped = grouped(posts.iter().filter(is_uncapped).count());
    let groups = posts.iter().filter_map(|post| post.terms.booking.limit_group.as_ref());
    let groups: BTreeSet<&Id> = groups.collect();
    let mut lines = vec![
        format!("{}, starts {}", exam.name, exam.zone.display(first.starts)),
        format!("{}, {uncapped} uncapped", counted(posts.len(), "post")),
        format!("one application per person in each of: {}", listed(groups.into_iter())),
        format!("sale_closes {}", exam.zone.display(first.sale_closes)),
    ];
    let stated = settings(exam).into_iter().skip(1).filter(|(_, value)| value != "none");
    lines.extend(stated.map(|(name, value)| format!("{name} {value}")));
    lines
}

fn differences(old: &Exam, new: &Exam) -> Vec<String> {
    let pairs = settings(old).into_iter().zip(settings(new));
    let mut lines = Vec::new();
    for ((name, before), (_, after)) in pairs {
        // These are only summed up, so that the same words may hide a change.
        let differs_within = match name {
            "questions" => old.fields != new.fields,
            "instructions" => old.instructions != new.instructions,
            "details" => old.columns != new.columns,
            _ => false,
        };
        if before != after {
            lines.push(format!("{name} {before} -> {after}"));
        } else if differs_within {
            lines.push(format!("{name} changed"));
        }
        match (name, old.payment_closes.zip(new.payment_closes)) {
            ("rooms", _) => lines.extend(room_changes(&old.rooms, &new.rooms)),
            ("payment_closes", Some((before, after))) if after < before => {
                lines.push(
                    "those who are already approved keep the time to pay that they have".into(),
                );
            }
            _ => {}
        }
    }
    lines
}

fn room_changes(old: &[ExamRoom], new: &[ExamRoom]) -> Vec<String> {
    let mut before: HashMap<&Id, &ExamRoom> = old.iter().map(|room| (&room.id, room)).collect();
    let (mut added, mut changed) = (Vec::new(), Vec::new());
    for room in new {
        let Some(was) = before.remove(&room.id) else {
            added.push(&room.id);
            continue;
        };
        let settings = |room: &ExamRoom| {
            [
                format!("name \"{}\"", room.name),
                format!("site \"{}\"", room.site),
                format!("desks {}", room.desks),
            ]
        };
        for (from, to) in settings(was).into_iter().zip(settings(room)).filter(|(a, b)| a != b) {
            let to = to.split_once(' ').map_or("", |(_, value)| value);
            changed.push(format!("room {}: {from} -> {to}", room.id));
        }
    }
    let removed: Vec<_> =
        old.iter().map(|room| &room.id).filter(|id| before.contains_key(id)).collect();
    let named =
        [("added", added), ("removed", removed)].into_iter().filter(|(_, ids)| !ids.is_empty());
    let mut lines: Vec<_> =
        named.map(|(how, ids)| format!("rooms {how}: {}", listed(ids.iter()))).collect();
    let more = changed.len().saturating_sub(MOST_KINDS);
    lines.extend(changed.into_iter().take(MOST_KINDS));
    if more > 0 {
        lines.push(format!("and {} to rooms", counted(more, "more change")));
    } else if lines.is_empty() && old != new {
        lines.push("rooms are filled in another order".to_owned());
    }
    lines
}

fn settings(exam: &Exam) -> Vec<(&'static str, String)> {
    let time = |time| exam.zone.display(time).to_string();
    let unless_empty = |size: usize, words: String| (size > 0).then_some(words);
    let desks: usize = exam.rooms.iter().map(|room| usize::from(room.desks)).sum();
    let rooms = format!("{} with {}", grouped(exam.rooms.len()), counted(desks, "desk"));
    let photo = exam.photo.map(|photo| {
        let [least, most] = [photo.smallest, photo.largest].map(|(w, h)| format!("{w}x{h}"));
        format!("{least} to {most}, at most {} KB", photo.most_bytes >> 10)
    });
    let verdict = |approves| if approves { "approve" } else { "reject" }.to_owned();
    let instructions = exam.instructions.chars().count();
    let settings = [
        ("name", Some(format!("\"{}\"", exam.name))),
        ("corrections_close", Some(time(exam.corrections_close))),
        ("review_closes", exam.review.map(|review| time(review.closes))),
        ("unreviewed", exam.review.map(|review| verdict(review.approves_the_rest))),
        ("payment_closes", exam.payment_closes.map(time)),
        ("rechoosing_closes", Some(time(exam.rechoosing_closes))),
        ("details", unless_empty(exam.columns.len(), listed(exam.columns.iter()))),
        ("questions", unless_empty(exam.fields.len(), listed(exam.fields.iter().map(|f| &f.id)))),
        ("photo", photo),
        ("rooms", unless_empty(exam.rooms.len(), rooms)),
        ("instructions", unless_empty(instructions, counted(instructions, "character"))),
    ];
    settings.into_iter().map(|(name, value)| (name, value.unwrap_or("none".to_owned()))).collect()
}
