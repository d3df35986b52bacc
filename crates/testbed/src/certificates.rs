use crate::process::run;
use crate::scratch::Scratch;
use crate::template::Template;

/// Makes `ca.crt`, and signs `server.crt` and `server.key` for 127.0.0.1 and localhost.
pub fn issue(scratch: &Scratch) {
    let script = scratch.write("certificates.sh", Template::of("certificates.sh").text());
    run(scratch.command("sh").args([&script, "server", "127.0.0.1"]));
}

pub fn copy(from: &Scratch, to: &Scratch) {
    for name in ["ca.crt", "server.crt", "server.key"] {
        to.write(name, from.read(name));
    }
}
