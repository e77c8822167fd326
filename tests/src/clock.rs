//! A clock that moves only when a test moves it.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use futures::future::BoxFuture;
use levpro_runtime::Clock;
use tokio::sync::watch;

pub struct ManualClock(watch::Sender<DateTime<Utc>>);

impl ManualClock {
    pub fn new() -> Arc<Self> {
        let noon = "2030-06-03T12:00:00Z".parse().expect("a valid time");
        Arc::new(Self(watch::Sender::new(noon)))
    }

    pub fn advance(&self, seconds: i64) {
        self.0.send_modify(|now| *now += TimeDelta::seconds(seconds));
    }
}

impl Clock for ManualClock {
    fn now(&self) -> DateTime<Utc> {
        *self.0.borrow()
    }

    fn sleep_until(&self, deadline: DateTime<Utc>) -> BoxFuture<'static, ()> {
        let mut time = self.0.subscribe();
        Box::pin(async move { drop(time.wait_for(|now| *now >= deadline).await) })
    }
}
