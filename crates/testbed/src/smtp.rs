//! `aiosmtpd`, with the mail that it has taken.

use std::collections::BTreeMap;
use std::fs::File;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::process::cannot_run;
use crate::scratch::Scratch;
use crate::{certificates, free_port, python, wait_until};

const OUTPUT: &str = "mail.ndjson";

/// It refuses addresses that start with `nobody` for good, and those with `full` for now.
pub struct Smtp {
    security: &'static str,
    port: u16,
    process: Option<Child>,
    scratch: Scratch,
}

/// As Python's parser has decoded it.
#[derive(Debug)]
pub struct Mail {
    /// Of the envelope.
    pub to: Vec<String>,
    pub headers: BTreeMap<String, String>,
    pub text: String,
}

impl Smtp {
    /// `security` is `tls`, `starttls` or `none`.
    pub fn running(security: &'static str) -> Smtp {
        let mut smtp = Smtp::stopped(security);
        smtp.start();
        smtp
    }

    pub fn stopped(security: &'static str) -> Smtp {
        let scratch = Scratch::new();
        if security != "none" {
            certificates::issue(&scratch);
        }
        Smtp { security, port: free_port(), process: None, scratch }
    }

    pub fn start(&mut self) {
        let mut command = python();
        command.args([
            "smtp_server.py",
            &self.port.to_string(),
            self.security,
            self.scratch.path(),
        ]);
        let file = |name| File::create(self.scratch.file(name)).expect("a temporary file");
        command.stdin(Stdio::piped()).stdout(file(OUTPUT)).stderr(file("log"));
        let mut process = command.spawn().unwrap_or_else(|error| cannot_run(&command, &error));
        wait_until("the SMTP server listens", || {
            assert!(matches!(process.try_wait(), Ok(None)), "{}", self.scratch.read("log"));
            self.scratch.read(OUTPUT).starts_with("ready\n")
        });
        self.process = Some(process);
    }

    /// The table `[mail]`, without `use_in_test_mode`.
    pub fn config(&self) -> String {
        let Smtp { security, port, scratch, .. } = self;
        let login = format!(
            "ca_file = '{}'\nusername = 'tickets'\npassword = 'open-sesame'\n",
            scratch.file("ca.crt")
        );
        format!(
            "[mail]\nhost = '127.0.0.1'\nport = {port}\nsecurity = '{security}'\n\
             from = '售票处 <tickets@example.org>'\n{}",
            if *security == "none" { "" } else { &login }
        )
    }

    pub fn mails(&self) -> Vec<Mail> {
        let output = self.scratch.read(OUTPUT);
        let lines = output.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
        lines.map(|line| Mail::read(line).expect("the script's JSON")).collect()
    }
}

impl Mail {
    fn read(line: &str) -> serde_json::Result<Mail> {
        let mut mail: Value = serde_json::from_str(line)?;
        let listed: Vec<(String, String)> = serde_json::from_value(mail["headers"].take())?;
        let headers: BTreeMap<_, _> = listed.iter().cloned().collect();
        assert_eq!(headers.len(), listed.len(), "a header comes twice in {listed:?}");
        let to = serde_json::from_value(mail["to"].take())?;
        Ok(Mail { to, headers, text: serde_json::from_value(mail["text"].take())? })
    }

    pub fn subject(&self) -> &str {
        &self.headers["Subject"]
    }
}

impl Drop for Smtp {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
