//! A kill leaves the page cache intact, so these tests watch the system calls and make them fail.
#![cfg(target_os = "linux")]

use std::collections::{BTreeMap, BTreeSet};

use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

use super::*;

const SHOWS: usize = 48;

/// Each order is for a show of its own, whose id marks it in the journal and in its reply.
fn show(index: usize) -> String {
    format!("show-{index:03}")
}

fn traced_server(options: &[&str]) -> Server {
    let shows: String = (0..SHOWS).map(|index| event(&show(index), "", "capacity = 1")).collect();
    let mut site = Site::embedded().selling(&format!("{HEADER}{shows}")).stop();
    // With -D the server stays our own child, and the tracer ends with it.
    let strace = "strace -D -f -y -s 70000 -o trace \
                  -e trace=pwrite64,write,writev,sendto,sendmsg,fsync,fdatasync";
    site.wrapper = strace.split(' ').chain(options.iter().copied()).map(String::from).collect();
    site.start()
}

/// Ends the server, and gives the shows of the 201s that it sent. Each must have followed a
/// successful sync of the journal's log that began after its order was written there.
fn acknowledged_after_sync(server: Server) -> BTreeSet<usize> {
    let pid = server.pid().as_raw_nonzero().to_string();
    let site = server.kill();
    wait_until("the trace is complete", || {
        site.read("trace").lines().any(|line| line.starts_with(&pid) && line.contains("+++ killed"))
    });
    let trace = site.read("trace");
    let shows_in = |call: &str| (0..SHOWS).filter(|&i| call.contains(&show(i))).collect::<Vec<_>>();
    let [mut written, mut synced, mut acknowledged] = [const { BTreeSet::new() }; 3];
    // For each thread: its call that has not returned yet, and what was written when that began.
    let mut under_way = BTreeMap::new();
    for line in trace.lines() {
        let (thread, event) = line.split_once(' ').unwrap();
        let event = event.trim_start();
        if event.contains("HTTP/1.1 201") {
            for show in shows_in(event) {
                assert!(synced.contains(&show), "a reply left before its sync: {line}");
                acknowledged.insert(show);
            }
        }
        if !event.starts_with("<...") {
            under_way.insert(thread, (event, written.clone()));
        }
        if !event.ends_with("<unfinished ...>")
            && let Some((call, written_before)) = under_way.remove(thread)
            && call.contains("journal.db-wal>")
        {
            if call.starts_with("pwrite64(") {
                written.extend(shows_in(call));
            } else if call.starts_with('f') && event.ends_with("= 0") {
                synced.extend(written_before);
            }
        }
    }
    acknowledged
}

#[test]
fn no_order_is_acknowledged_before_its_batch_is_synced() {
    let server = traced_server(&[]);
    at_once(8, |buyer| {
        (buyer..SHOWS).step_by(8).for_each(|index| drop(server.hold(&Form::new(&show(index)))));
    });
    assert_eq!(acknowledged_after_sync(server), (0..SHOWS).collect());
}

#[test]
#[should_panic(expected = "a reply left before its sync")]
fn the_trace_would_show_a_sync_that_was_skipped() {
    let server = traced_server(&["-e", "inject=fsync,fdatasync:retval=0"]);
    server.hold(&Form::new(&show(0)));
    acknowledged_after_sync(server);
}

#[test]
fn an_order_whose_sync_fails_is_never_acknowledged() {
    // The count is per thread, so start-up passes and the writer fails in mid-sale.
    let server = traced_server(&["-e", "inject=fsync,fdatasync:error=EIO:when=20+"]);
    let forms: Vec<_> = (0..SHOWS).map(|index| Form::new(&show(index))).collect();
    let taken = forms.iter().take_while(|form| server.order(form).status == 201).count();
    assert!((1..20).contains(&taken), "{taken} orders were taken");
    for form in &forms[taken..] {
        assert_mentions(&server.order(form).refused(503, "overloaded").body, &["disk"]);
    }
    server.get("/healthz").is(503);
    let mut site = server.site.clone();
    assert_eq!(acknowledged_after_sync(server), (0..taken).collect());

    site.wrapper.clear();
    let server = site.start();
    forms[..taken].iter().for_each(|form| drop(server.look_up(form.id()).is(200)));
    forms[taken..].iter().for_each(|form| drop(server.order(form)));
    assert_mentions(&site.audit().succeeds(), &[&format!("orders {SHOWS},")]);
}

fn with_failing_syncs(site: &Site, file: &str) -> Server {
    let (mut site, file) = (site.clone(), site.store_file(file));
    let strace = "strace -D -f -o trace -e trace=fsync,fdatasync \
                  -e inject=fsync,fdatasync:error=EIO -P";
    site.wrapper = strace.split(' ').chain(file.to_str()).map(String::from).collect();
    site.start()
}

#[test]
fn a_log_that_cannot_be_moved_into_its_file_is_reported_and_loses_nothing() {
    for file in [JOURNAL, TABLES] {
        let site = Site::embedded().exempt().selling_gala(100_000).stop();
        let (server, mut sold) = (with_failing_syncs(&site, file), 0);
        wait_until("it says so", || {
            server.buy(&Form::new(GALA));
            sold += 1;
            server.log().contains("folding has stopped")
        });
        assert_mentions(&server.log(), &[&format!("{file}: disk I/O error")]);
        server.kill();
        assert_eq!(site.start().counts(GALA).sold, sold);
    }
}

#[test]
fn the_journal_keeps_what_the_tables_could_not_sync() {
    let site = gala(9).stop();
    let tables = std::fs::read(site.store_file(TABLES)).unwrap();
    let server = with_failing_syncs(&site, "tables.db-wal");
    let orders = [(); 3].map(|()| server.buy(&Form::new(GALA)));
    wait_until("it says so", || server.log().contains("folding has stopped"));
    assert_mentions(&server.log(), &["tables.db", "disk I/O error"]);
    server.kill();

    // As after a power cut: nothing is left that was not synced.
    std::fs::write(site.store_file(TABLES), tables).unwrap();
    std::fs::write(site.store_file("tables.db-wal"), "").unwrap();
    let server = site.start();
    orders.iter().for_each(|order| assert_eq!(server.refresh(order).json, order.json));
    server.passes_audit();
}

#[test]
fn a_full_disk_is_named_loses_nothing_and_sales_go_on_afterwards() {
    let server = gala(9);
    let (paid, held) = (server.buy(&Form::new(GALA)), server.hold(&Form::new(GALA)));
    let notice = format!("/v1/test/payments/{}/succeed", server.confirm(&held));
    // No file can take another byte, not even the log.
    let roomy = getrlimit(Resource::Fsize);
    prlimit(Some(server.pid()), Resource::Fsize, Rlimit { current: Some(0), ..roomy }).unwrap();

    let turned_away = Form::new(GALA);
    let payment = || server.post(&notice, &serde_json::json!({}));
    for reply in [server.order(&turned_away), payment(), server.get("/healthz")] {
        assert_mentions(&reply.refused(503, "overloaded").body, &["disk"]);
    }
    let opera = format!("{HEADER}{}", event("opera", "", "capacity = 1"));
    server.apply(&opera).fails(&["disk", ".db"]);
    assert_eq!(server.counts(GALA), Counts { available: 7, held: 1, sold: 1 });

    prlimit(Some(server.pid()), Resource::Fsize, roomy).unwrap();
    wait_until("the server is healthy", || server.get("/healthz").status == 200);
    server.get("/v1/offers/opera").is(404);
    server.hold(&turned_away);
    payment().is(200);
    server.apply(&opera).succeeds();
    let server = server.crash_and_restart();
    assert_eq!(server.refresh(&paid).json, paid.json);
    assert_eq!(server.counts(GALA), Counts { available: 6, held: 1, sold: 2 });
    server.site.audit().succeeds();
}

#[test]
fn a_nearly_full_disk_stops_new_orders_but_not_payments() {
    // A namespace of its own lets the server have a small disk without root.
    let unshare = ["unshare", "--map-root-user", "--mount"];
    let probe = std::process::Command::new(unshare[0]).args(&unshare[1..]).arg("true").status();
    if !probe.is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this system does not allow user namespaces");
    }
    let mut site = Site::embedded();
    let mount = "mkdir -p store && mount -t tmpfs -o size=20m none store && exec \"$0\" \"$@\"";
    site.wrapper = unshare.into_iter().chain(["sh", "-c", mount]).map(String::from).collect();
    let server = site.selling_gala(5);
    let form = Form::new(GALA);
    let held = server.hold(&form);

    let filler = format!("/proc/{}/cwd/store/filler", server.pid().as_raw_nonzero());
    std::fs::write(&filler, "").unwrap();
    let disk = rustix::fs::statvfs(filler.as_str()).unwrap();
    std::fs::write(&filler, vec![1; (disk.f_bavail * disk.f_frsize) as usize - 1_500_000]).unwrap();
    wait_until("it sheds", || server.get("/healthz").is(200)["status"] == "shedding");
    let refusal = server.order(&Form::new(GALA)).refused(503, "overloaded");
    assert_mentions(&refusal.body, &["the disk is nearly full"]);
    server.succeed(&server.confirm(&held));
    assert_eq!(server.order(&form).is(200)["status"], "paid");

    std::fs::remove_file(filler).unwrap();
    wait_until("it has room", || server.get("/healthz")["status"] == "ok");
    server.hold(&Form::new(GALA));
}
