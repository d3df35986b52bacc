//! Keeps the history, and writes it to a file as it happens.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::history::{Call, Micros, Story, show_time};
use crate::sale::Form;

/// The order of calls must not depend on the wall clock, which can be set back.
pub fn now() -> Micros {
    static START: LazyLock<(Instant, Timestamp)> =
        LazyLock::new(|| (Instant::now(), Timestamp::now()));
    START.1.as_microsecond() + START.0.elapsed().as_micros() as Micros
}

pub struct Recorder {
    stories: Mutex<Vec<Story>>,
    file: Mutex<File>,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Recorder> {
        Ok(Recorder { stories: Mutex::default(), file: Mutex::new(File::create(path)?) })
    }

    /// Starts the story of the form that `make` gives for the next serial.
    pub fn begin(&self, make: impl FnOnce(usize) -> Form) -> (usize, Form) {
        let mut stories = self.stories.lock();
        let (serial, form) = (stories.len(), make(stories.len()));
        self.write(json!({"form": form.id, "body": form.body()}));
        stories.push(Story { form: form.clone(), calls: Vec::new() });
        (serial, form)
    }

    /// `text` is the reply's body, or why there was none.
    pub fn add(&self, serial: usize, call: Call, text: &str) {
        let story = &mut self.stories.lock()[serial];
        self.write(json!({
            "form": story.form.id,
            "ask": call.ask,
            "node": call.node,
            "start": show_time(call.start).to_string(),
            "end": show_time(call.end).to_string(),
            "status": call.http_status,
            "reply": serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
        }));
        story.calls.push(call);
    }

    /// Something that was done to the cluster.
    pub fn note(&self, event: &str) {
        self.write(json!({"event": event, "at": show_time(now()).to_string()}));
    }

    pub fn stories(&self) -> Vec<Story> {
        self.stories.lock().clone()
    }

    fn write(&self, line: Value) {
        let written = self.file.lock().write_all(format!("{line}\n").as_bytes());
        written.expect("the history can be written");
    }
}
