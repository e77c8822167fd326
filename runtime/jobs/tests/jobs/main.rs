//! Jobs on a folder in memory, with a scripted model and with one that answers at random.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod arranging;
mod bills;
mod comparing;
mod conditions;
mod desk;
mod invariants;
mod members;
mod parts;
mod queries;
mod reading;
mod tables;
mod writing;
