//! The host, with real servers: through its commands and events, and through the command line.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "helpers of tests fail as tests do")]

mod approval;
mod batches;
mod chats;
mod command_line;
mod context;
mod context7;
mod data_folder;
mod dialects;
mod endpoints;
mod failures;
mod folder_context;
mod jobs;
mod leading;
mod losing_nothing;
mod notes;
mod prompt;
mod reading_ahead;
mod real_model;
mod restarts;
mod routing;
mod sandboxes;
mod scans;
mod skills;
mod stray_calls;
mod support;
mod turn_loop;
mod undoing;
mod web;
