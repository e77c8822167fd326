//! Tests on tiny models with random weights, one for each kind of memory.

mod files;
mod reuse;
mod tiny;

pub(crate) use tiny::{Architecture, Tiny, WINDOW};
