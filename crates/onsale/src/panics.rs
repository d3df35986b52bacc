//! A broken invariant on any thread stops the process; the journal brings it back.

/// `panic = "abort"` is not enough, since a packaged crate is built without the workspace's profiles.
pub fn stop_the_process() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use rustix::process::{Resource, Rlimit, Signal, setrlimit};

    /// Tests are built to unwind. It runs itself again, in a process that may die.
    #[test]
    fn a_panic_on_one_thread_ends_a_build_that_unwinds() {
        const AGAIN: &str = "ONSALE_TEST_PANIC";
        if std::env::var_os(AGAIN).is_some() {
            setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).unwrap();
            super::stop_the_process();
            return drop(std::thread::spawn(|| panic!("a seat is sold twice")).join());
        }
        let mut again = Command::new(std::env::current_exe().unwrap());
        let ended = again.args(["panics::", "--nocapture"]).env(AGAIN, "1").output().unwrap();
        assert_eq!(ended.status.signal(), Some(Signal::ABORT.as_raw()));
        assert!(String::from_utf8_lossy(&ended.stderr).contains("a seat is sold twice"));
    }
}
