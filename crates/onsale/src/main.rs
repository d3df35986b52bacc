//! The `onsale` command: arguments, configuration and wiring. There are no rules here.

mod apply;
mod audit;
mod bank;
mod check;
mod cli;
mod completions;
mod config;
mod controls;
mod demo;
mod exam;
mod export;
mod log;
#[cfg(test)]
mod manual;
mod members;
mod output;
mod panics;
mod progress;
mod reconcile;
mod redact;
mod refunds;
mod remote;
mod rotate_key;
mod serve;
mod ship;
mod status;
mod storage;
mod submit;
mod transfer;
mod verify_draw;
mod webhooks;

use std::process::ExitCode;

use crate::cli::Command;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    panics::stop_the_process();
    let done = match redact::parse_arguments() {
        Command::Demo { listen } => demo::run(listen),
        Command::Serve(options) => serve::run(options, None),
        Command::Apply { catalog, dry_run, rebook, server } => {
            apply::run(&server, &catalog, dry_run, rebook)
        }
        Command::Export(table) => export::run(table),
        Command::Status(server) => status::run(&server),
        Command::Check(target) => check::run(target),
        Command::Pause(target) => controls::pause(&target.server, &target.id, true),
        Command::Resume(target) => controls::pause(&target.server, &target.id, false),
        Command::Suspend(target) => controls::suspend(&target.server, &target.id, true),
        Command::Reinstate(target) => controls::suspend(&target.server, &target.id, false),
        Command::Release(options) => controls::release(options),
        Command::Refund(options) => refunds::order::run(options),
        Command::CallOff(options) => refunds::call_off::run(options),
        Command::Tasks(options) => refunds::tasks::run(options),
        Command::Staff(command) => members::run(command),
        Command::Key(command) => controls::key(command),
        Command::Webhook(command) => webhooks::run(command),
        Command::Register(options) => controls::register(options),
        Command::Displace(options) => controls::displace(options),
        Command::Bank(command) => bank::run(command),
        Command::Exam(command) => exam::run(command),
        Command::Submit(options) => submit::run(options),
        Command::Import(options) => submit::import(options),
        Command::Ship(options) => ship::run(options),
        Command::VerifyDraw(options) => verify_draw::run(options),
        Command::Rehearse { server, options } => remote::admin_token()
            .and_then(|token| onsale_rehearse::run(options, &server.url, &token)),
        Command::Audit(place) => place.location().and_then(audit::run),
        Command::Reconcile(options) => reconcile::run(options),
        Command::Backup(options) => transfer::backup(options),
        Command::Restore(options) => transfer::restore(options),
        Command::Migrate(options) => transfer::migrate(options),
        Command::RotateKey(options) => rotate_key::run(options),
        Command::Reopen(options) => options.place.location().and_then(transfer::reopen),
        Command::Completions { shell } => completions::run(shell),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", redact::without_passwords(format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
