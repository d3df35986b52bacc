//! Alerts about the embedded store's files, and the disk under them.

use super::*;

#[test]
#[cfg(target_os = "linux")]
fn a_commit_that_hangs_is_a_stalled_journal() {
    // The count is per thread, so start-up passes and the writer hangs in mid-sale.
    let script = "exec strace -D -f -o trace -e trace=fsync,fdatasync -P \"$PWD/store/journal.db-wal\" \
                  -e inject=fsync,fdatasync:delay_enter=600s:when=10 \"$@\"";
    let server = in_shell(Site::embedded().selling_gala(15).stop(), script);
    let (buyer, now) = (server.anonymous(), server.now());
    std::thread::spawn(move || {
        (0..15)
            .try_for_each(|_| buyer.try_post("/v1/orders", &Form::new(GALA).dated(now)).map(drop))
    });
    fires(&server, "stalled_journal", &["a batch has taken over"]);
    // A form that has to wait for it is a backlog.
    let (buyer, form) = (server.anonymous(), Form::new(GALA).dated(now));
    std::thread::spawn(move || buyer.try_post("/v1/orders", &form));
    fires(&server, "saturation", &["Put a waiting room or a draw in front"]);

    // Its tracer's end lets the sync go on.
    let status = format!("/proc/{}/status", server.pid().as_raw_nonzero());
    let status = std::fs::read_to_string(status).unwrap();
    let tracer = status.lines().find_map(|line| line.strip_prefix("TracerPid:")).unwrap();
    let tracer = rustix::process::Pid::from_raw(tracer.trim().parse().unwrap()).unwrap();
    rustix::process::kill_process(tracer, rustix::process::Signal::KILL).unwrap();
    clears(&server, "stalled_journal");
    clears(&server, "saturation");
}

#[test]
#[cfg(target_os = "linux")]
fn low_disk_fires_while_orders_are_still_taken() {
    // A namespace of its own lets the server have a small disk without root.
    let unshare = "unshare --map-root-user --mount";
    let probe = std::process::Command::new("sh").args(["-c", &format!("{unshare} true")]).status();
    if !probe.unwrap().success() {
        return eprintln!("skipped: this system does not allow user namespaces");
    }
    let mount = "mkdir store && mount -t tmpfs -o size=40m none store && exec \"$@\"";
    let server = in_shell(Site::embedded(), &format!("exec {unshare} sh -c '{mount}' sh \"$@\""));
    server.apply(&gala_catalog("", "capacity = 5")).succeeds();
    assert_eq!(firing(&server, "low_disk"), None);

    let filler = format!("/proc/{}/cwd/store/filler", server.pid().as_raw_nonzero());
    std::fs::write(&filler, vec![1; 33 << 20]).unwrap();
    fires(&server, "low_disk", &["MiB free", "stop at 4"]);
    assert!(server.metric("onsale_disk_free_bytes") < 8 << 20);
    server.buy(&Form::new(GALA));
    std::fs::remove_file(filler).unwrap();
    clears(&server, "low_disk");
}

#[test]
fn an_audit_whose_result_cannot_be_kept_still_gives_it() {
    let site = Site::embedded().selling_gala(5).stop();
    // Permissions would not stop root.
    std::fs::create_dir(site.store_file("last-audit")).unwrap();
    assert_mentions(&site.audit().succeeds(), &["The audit passed."]);
    assert_mentions(&site.read("command.err"), &["will not learn of this audit"]);

    let server = site.start();
    fires(&server, "failed_audit", &["cannot be read", "last-audit"]);
    assert_eq!(server.staff().post("/v1/audit", &json!({})).is(200)["passed"], true);
    clears(&server, "failed_audit");
}
