//! The way from any part of the runtime to the front end.

use std::sync::Arc;

use crate::{Event, Problem};

pub(crate) type EventSink = Arc<dyn Fn(Event) + Send + Sync>;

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
    sink: EventSink,
    on_change: Arc<dyn Fn(Topic) + Send + Sync>,
}

impl Events {
    pub(crate) fn new(sink: EventSink, on_change: impl Fn(Topic) + Send + Sync + 'static) -> Self {
        Self { sink, on_change: Arc::new(on_change) }
    }

    pub(crate) fn emit(&self, event: Event) {
        (self.sink)(event);
    }

    /// Sends the topic's state before it returns. The caller must hold none of its own locks.
    pub(crate) fn changed(&self, topic: Topic) {
        (self.on_change)(topic);
    }

    /// Tells the front end of a failure. True if there was none.
    pub(crate) fn report(&self, outcome: Result<(), Problem>) -> bool {
        let Err(problem) = outcome else { return true };
        self.emit(Event::Failed(problem));
        false
    }
}
