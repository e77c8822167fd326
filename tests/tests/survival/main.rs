//! Nothing is lost: under kills, on bad disks, from damaged files, and from one release to the next.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod damage;
mod fuzzing;
mod limits;
mod releases;
mod soak;
#[expect(dead_code, unused_imports, reason = "it is shared with the host's tests")]
#[path = "../host/support/mod.rs"]
mod support;
mod surroundings;
