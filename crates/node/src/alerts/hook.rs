//! Tells the operator's hook of one alert's starts and ends, until it has taken each.

use std::time::Duration;

use onsale_providers::AlertHook;
use tokio::sync::watch;

use super::{Alert, State};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// Nothing piles up for a hook that is down. It then hears of the latest start, and of its end.
pub(super) async fn tell(hook: &AlertHook, alert: Alert, mut states: watch::Receiver<State>) {
    let (mut told_episodes, mut told_firing, mut pause) = (0, false, FIRST_PAUSE);
    loop {
        let is_news =
            |state: &State| state.episodes > told_episodes || told_firing && state.since.is_none();
        let Ok(state) = states.wait_for(is_news).await.map(|state| state.clone()) else { return };
        let firing = state.episodes > told_episodes;
        match hook.send(alert.name(), firing, &state.detail).await {
            Ok(()) => (told_episodes, told_firing, pause) = (state.episodes, firing, FIRST_PAUSE),
            Err(error) => {
                let (alert, error) = (alert.name(), error.to_string());
                tracing::warn!(alert, error, "the alert hook has not been told yet");
                tokio::time::sleep(pause).await;
                pause = LONGEST_PAUSE.min(2 * pause);
            }
        }
    }
}
