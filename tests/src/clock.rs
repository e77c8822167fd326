//! A clock that moves only when a test moves it.

use std::sync::{Arc, Mutex};

use chrono::{DateTime, TimeDelta, Utc};
use futures::future::BoxFuture;
use levpro_runtime::Clock;
use tokio::sync::watch;

pub struct ManualClock {
    now: watch::Sender<DateTime<Utc>>,
    deadlines: Mutex<Vec<DateTime<Utc>>>,
}

impl ManualClock {
    pub fn new() -> Arc<Self> {
        let noon = "2030-06-03T12:00:00Z".parse().expect("a valid time");
        Arc::new(Self { now: watch::Sender::new(noon), deadlines: Mutex::default() })
    }

    pub fn advance(&self, seconds: i64) {
        self.now.send_modify(|now| *now += TimeDelta::seconds(seconds));
    }

    /// Whether anything has gone to sleep until exactly this many seconds from now.
    pub fn has_alarm_in(&self, seconds: i64) -> bool {
        self.deadlines.lock().expect("not poisoned").contains(&(self.now() + TimeDelta::seconds(seconds)))
    }
}

impl Clock for ManualClock {
    fn now(&self) -> DateTime<Utc> {
        *self.now.borrow()
    }

    fn sleep_until(&self, deadline: DateTime<Utc>) -> BoxFuture<'static, ()> {
        self.deadlines.lock().expect("not poisoned").push(deadline);
        let mut time = self.now.subscribe();
        Box::pin(async move { drop(time.wait_for(|now| *now >= deadline).await) })
    }
}
