//! Gives a site's programs a machine whose clock is wrong.

use std::process::Command;

use super::Site;

impl Site {
    /// `setting` is one of libfaketime's variables, with its value.
    pub fn with_faketime(mut self, setting: &str) -> Site {
        // `faketime` itself would stay between the test and the server, and take its signals.
        let arguments = ["-m", "-f", "+0", "printenv", "LD_PRELOAD"];
        let asked = Command::new("faketime").args(arguments).output();
        let library = asked.expect("faketime; `cargo xtask test` installs it").stdout;
        let library = format!("LD_PRELOAD={}", String::from_utf8(library).unwrap().trim());
        let only_the_wall = ["DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0"];
        let words = ["env", &library, setting, "FAKETIME_NO_CACHE=1"];
        self.wrapper = words.into_iter().chain(only_the_wall).map(String::from).collect();
        self
    }
}
