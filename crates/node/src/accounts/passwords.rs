//! Argon2id, a few at a time, so that sign-ins cannot take the processors from a sale.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::NodeError;
use crate::keys::random;
use crate::threads::blocking;

const LENGTH: std::ops::RangeInclusive<usize> = 10..=128;
/// Each takes 19 MiB and some 30 ms.
static HASHING: Semaphore = Semaphore::const_new(2);
static WAITING: Semaphore = Semaphore::const_new(100);

pub fn check_password(password: &str) -> Result<(), &'static str> {
    let mut different: Vec<_> = password.chars().collect();
    if !LENGTH.contains(&different.len()) {
        return Err("must have 10 to 128 characters");
    }
    different.sort_unstable();
    different.dedup();
    let is_varied = different.len() >= 5 && !password.bytes().all(|byte| byte.is_ascii_digit());
    is_varied.then_some(()).ok_or("is too easy to guess; use a few unrelated words")
}

async fn in_turn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, NodeError> {
    let _place = WAITING.try_acquire().map_err(|_| NodeError::Busy)?;
    let turn = HASHING.acquire().await;
    blocking(move || {
        let _turn = turn;
        Ok(work())
    })
    .await
}

pub(super) async fn hash(password: &str) -> Result<String, NodeError> {
    let password = password.to_owned();
    in_turn(move || {
        let hash = Argon2::default().hash_password_with_salt(password.as_bytes(), &*random::<16>());
        hash.expect("the default parameters are valid").to_string()
    })
    .await
}

/// It takes as long without a hash, so that the time does not tell who has an account.
pub(super) async fn verify(password: &str, stored: Option<String>) -> Result<bool, NodeError> {
    let Some(stored) = stored else { return hash(password).await.map(|_| false) };
    let password = password.to_owned();
    in_turn(move || Argon2::default().verify_password(password.as_bytes(), stored.as_str()).is_ok())
        .await
}
