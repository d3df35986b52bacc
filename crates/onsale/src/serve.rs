//! Wires a store, a node and the web server together, and runs them until a signal.

use std::io::Write;
use std::num::NonZeroU32;

use anyhow::{Context, Result};
use onsale_catalog::Bundle;
use onsale_node::{Membership, Mode, Node, Settings};
use onsale_web::Roles;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::spawn_blocking;

use crate::cli::{ADMIN_TOKEN, Role, Serve};
use crate::log::Log;
use crate::storage;

#[cfg(target_os = "linux")]
const UNREAD_MS: u32 = 60_000;
const BACKLOG: u32 = 8192;

/// `catalogs` are applied before the first request.
pub fn run(options: Serve, catalogs: impl IntoIterator<Item = Bundle>) -> Result<()> {
    let Serve {
        place,
        standby,
        roles,
        name,
        listen,
        config,
        log_format,
        test_mode,
        now,
        confirm_time,
        is_demo,
    } = options;
    let mut config = config.as_deref().map(crate::config::read).transpose()?.unwrap_or_default();
    let mode = if test_mode { Mode::Test { starts_at: now.map(Into::into) } } else { Mode::Live };
    let (location, listen) = (place.location()?, &listen.listen);
    let has = |role| roles.is_empty() || roles.contains(&Role::All) || roles.contains(&role);
    config.roles =
        Roles { buy: has(Role::Buy), payments: has(Role::Payments), console: has(Role::Console) };
    let (_log, lost_lines) = Log::start(log_format);
    // Every buyer is an open connection. If this fails, the lower limit still works.
    let most_files = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: most_files, maximum: most_files });
    // Some files stay free, so that a health check can always connect.
    let files = getrlimit(Resource::Nofile)
        .current
        .map_or(u32::MAX, |files| files.try_into().unwrap_or(u32::MAX));
    config.limits.connections =
        config.limits.connections.min(NonZeroU32::MIN.saturating_add(files / 10 * 9));
    let services = config.services(mode != Mode::Live)?;
    let master_key = storage::master_key(&location)?;
    let admin_token = std::env::var(ADMIN_TOKEN).ok().filter(|token| !token.is_empty());

    runtime()?.block_on(async {
        // With a handler, a file that may not grow fails its write and does not end the process.
        let _too_large = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?;
        let sellers = std::mem::take(&mut config.sellers);
        let storages = spawn_blocking(move || storage::open(location, standby, &sellers)).await??;
        let socket = bind(listen).await.with_context(|| format!("cannot listen on {listen}"))?;
        let (host, port) = (rustix::system::uname(), socket.local_addr()?.port());
        let name = name.unwrap_or_else(|| format!("{}:{port}", host.nodename().to_string_lossy()));
        let membership = Membership { name, prefers_writing: has(Role::Writer) };
        let settings = Settings {
            mode,
            master_key,
            limits: config.limits.for_engine(),
            services,
            membership,
            retention_days: config.retention_days,
            confirmed_time: confirm_time.map(Into::into),
        };
        let node = spawn_blocking(|| Node::start(storages, settings)).await??;
        for catalog in catalogs {
            node.apply(catalog, Default::default()).await?;
        }
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let mut halted = None;
        let stop = async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                cause = node.halted() => halted = Some(cause),
            }
        };
        let addresses = (config.public_url.as_deref(), socket.local_addr()?);
        let way_in =
            crate::members::way_in(&node, addresses, is_demo, admin_token.is_some()).await?;
        // Connections are refused until now, rather than left waiting through a long recovery.
        let listener: TcpListener = socket.listen(BACKLOG)?;
        // In one write, since a script may read the first line and close the pipe.
        let said = format!("listening on http://{}\n{way_in}", listener.local_addr()?);
        std::io::stdout().write_all(said.as_bytes())?;
        onsale_web::serve(listener, node.clone(), config, admin_token.as_deref(), lost_lines, stop)
            .await;
        spawn_blocking(move || node.stop()).await?;
        halted.map_or(Ok(()), |cause| Err(cause.into()))
    })
}

/// Leaves one core to the writer.
fn runtime() -> std::io::Result<Runtime> {
    match std::thread::available_parallelism().map_or(1, usize::from) {
        ..=2 => Builder::new_current_thread().enable_all().build(),
        cores => Builder::new_multi_thread().worker_threads(cores - 1).enable_all().build(),
    }
}

async fn bind(listen: &str) -> Result<TcpSocket> {
    let addresses = tokio::net::lookup_host(listen)
        .await
        .context("give a host and a port, like 127.0.0.1:8080")?;
    let address = addresses.min_by_key(|address| address.is_ipv6()).context("no such host")?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    socket.set_reuseaddr(true)?;
    // Connections inherit it. It ends those whose client has stopped reading.
    #[cfg(target_os = "linux")]
    rustix::net::sockopt::set_tcp_user_timeout(&socket, UNREAD_MS)?;
    socket.bind(address)?;
    Ok(socket)
}
