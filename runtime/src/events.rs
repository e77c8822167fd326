//! The way from any part of the runtime to the front ends.

use std::sync::{Arc, Mutex, Weak};

use crate::sync::Locked;
use crate::{Error, Event};

type Sink = dyn Fn(Event) + Send + Sync;

/// Receives every event until it is dropped. Its function must not block, nor call the host.
#[must_use]
pub struct Subscription(Arc<Sink>);

impl Subscription {
    pub fn new(on_event: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(on_event))
    }

    pub(crate) fn send(&self, event: Event) {
        (self.0)(event);
    }
}

/// A state that front ends show whole. It may draw on several owners, so the host puts it together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Topic {
    Settings,
    Library,
    Servers,
    Models,
}

#[derive(Clone)]
pub(crate) struct Events {
    subscribers: Arc<Mutex<Vec<Weak<Sink>>>>,
    on_change: Arc<dyn Fn(Topic) + Send + Sync>,
}

impl Events {
    pub(crate) fn new(on_change: impl Fn(Topic) + Send + Sync + 'static) -> Self {
        Self { subscribers: Arc::default(), on_change: Arc::new(on_change) }
    }

    pub(crate) fn subscribe(&self, subscription: &Subscription) {
        let mut subscribers = self.subscribers.locked();
        subscribers.retain(|sink| sink.strong_count() > 0);
        subscribers.push(Arc::downgrade(&subscription.0));
    }

    pub(crate) fn emit(&self, event: Event) {
        let sinks: Vec<_> = self.subscribers.locked().iter().filter_map(Weak::upgrade).collect();
        let Some((last, others)) = sinks.split_last() else { return };
        for sink in others {
            sink(event.clone());
        }
        last(event);
    }

    /// Sends the topic's state before it returns. The caller must hold none of its own locks.
    pub(crate) fn changed(&self, topic: Topic) {
        (self.on_change)(topic);
    }

    /// Tells the front end of a failure. True if there was none.
    pub(crate) fn report(&self, outcome: Result<(), Error>) -> bool {
        let Err(error) = outcome else { return true };
        error.log();
        self.emit(Event::Failed(error));
        false
    }
}
