//! A socket to PostgreSQL, driven by the thread that waits for it.
//!
//! Nothing is ever cancelled: a commit that is cancelled while it waits for the standby reports
//! success. A call that takes too long loses its connection instead.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;
use tokio_postgres::config::TargetSessionAttrs;
use tokio_postgres::error::Severity;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{AsyncMessage, Client, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Host;
use super::connection::describe;
use super::tls;

type Link =
    tokio_postgres::Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>;

/// How often a call that waits asks whether it still has reason to.
const SECOND_THOUGHTS: Duration = Duration::from_millis(250);

pub(super) struct Wire {
    /// None once it is closed.
    link: Option<Link>,
    /// Before this, a warning is about the server and not about a commit.
    pub heeds_warnings: bool,
    runtime: Background,
}

/// A runtime that may be dropped on any thread, and waits for no name lookup then.
struct Background(Option<Runtime>);

impl Background {
    fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.0.as_ref().expect("it is taken only on drop").block_on(work)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.take().map(Runtime::shutdown_background).unwrap_or_default()
    }
}

impl Wire {
    pub fn open(host: &Host, needs_primary: bool) -> Result<(Client, Wire), String> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = Background(Some(runtime.map_err(|error| error.to_string())?));
        let (mut config, connector) = (host.config.clone(), host.tls.connector()?);
        if needs_primary {
            config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        let connect = async {
            let mut cause = None;
            for &mode in host.tls.attempts() {
                match config.ssl_mode(mode).connect(connector.clone()).await {
                    Ok(connected) => return Ok(connected),
                    Err(error) => cause = cause.or(Some(describe(&error))),
                }
            }
            let cause = cause.unwrap_or_default();
            let needs_remedy = host.tls.mode.is_none() && cause.contains("TLS");
            Err(if needs_remedy { format!("{cause} ({})", tls::REMEDY) } else { cause })
        };
        let connected = runtime.block_on(async { timeout(host.connect_time, connect).await });
        let (client, link) = connected.map_err(|_| no_answer(host.connect_time))??;
        Ok((client, Wire { link: Some(link), heeds_warnings: false, runtime }))
    }

    pub fn is_open(&self) -> bool {
        self.link.is_some()
    }

    pub fn close(&mut self) {
        self.link = None;
    }

    /// Runs `work`, which uses this wire's client. After an error the wire is closed.
    pub fn wait<T>(
        &mut self,
        limit: Duration,
        has_moved: impl Fn() -> bool,
        work: impl Future<Output = T>,
    ) -> Result<T, String> {
        let link = self.link.as_mut().ok_or("the connection is closed")?;
        let (started, heeds_warnings, mut work) = (Instant::now(), self.heeds_warnings, pin!(work));
        // The link is read in order, so a warning is seen before the reply that it comes with.
        let mut driven = poll_fn(|context| {
            if let Poll::Ready(done) = work.as_mut().poll(context) {
                return Poll::Ready(Ok(done));
            }
            drive(link, heeds_warnings, context)?;
            work.as_mut().poll(context).map(Ok)
        });
        let result = self.runtime.block_on(async {
            loop {
                match timeout(SECOND_THOUGHTS.min(limit), &mut driven).await {
                    Ok(result) => return result,
                    Err(_) if started.elapsed() >= limit => return Err(no_answer(limit)),
                    Err(_) if has_moved() => return Err("another host is the primary now".into()),
                    Err(_) => {}
                }
            }
        });
        result.inspect_err(|_| self.close())
    }
}

fn drive(link: &mut Link, heeds_warnings: bool, context: &mut Context) -> Result<(), String> {
    while let Poll::Ready(message) = link.poll_message(context) {
        let message = message.ok_or("the connection was closed")?;
        // This is all that tells of a commit that no standby has, and its text may be translated.
        if let AsyncMessage::Notice(notice) = message.map_err(|error| describe(&error))?
            && notice.parsed_severity() == Some(Severity::Warning)
            && heeds_warnings
        {
            return Err(format!("the server warned: {}", notice.message()));
        }
    }
    Ok(())
}

fn no_answer(limit: Duration) -> String {
    format!("no answer within {limit:?}")
}
