//! A clock that moves only when told to.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use chrono::{DateTime, TimeDelta, Utc};
use uuid::Uuid;

use crate::Clock;

/// A [`Clock`] that starts at the beginning of 2027, and gives ids in order. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct FakeClock {
    millis: Arc<AtomicI64>,
    ids: Arc<AtomicU64>,
}

impl FakeClock {
    /// Moves the time on.
    pub fn advance(&self, by: Duration) {
        self.millis.fetch_add(by.as_millis() as i64, Relaxed);
    }
}

impl Clock for FakeClock {
    fn now(&self) -> DateTime<Utc> {
        DateTime::UNIX_EPOCH
            + TimeDelta::days(20_819)
            + TimeDelta::milliseconds(self.millis.load(Relaxed))
    }

    fn unique(&self) -> Uuid {
        Uuid::from_u64_pair(0, self.ids.fetch_add(1, Relaxed) + 1)
    }
}
