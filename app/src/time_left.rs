//! An estimate of a wait, rounded so that it neither flickers nor claims to be exact.

use std::time::Duration;

#[derive(Debug, PartialEq)]
pub(crate) enum TimeLeft {
    Seconds(u64),
    Minutes(u64),
}

impl TimeLeft {
    pub(crate) fn of(left: Duration) -> Self {
        match left.as_secs() + 1 {
            seconds @ ..=10 => Self::Seconds(seconds),
            seconds @ ..=90 => Self::Seconds(seconds.next_multiple_of(5)),
            seconds => Self::Minutes((seconds + 30) / 60),
        }
    }
}
