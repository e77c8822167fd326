//! The host's side of ACP: agents as child processes, their sessions, and one prompt's run.
//!
//! The protocol's crate changes often, so none of its types leave this module.

mod connection;
mod delegate;
mod launch;
mod pool;
mod presets;
mod process;
mod session_options;
mod sharing;
mod turn;

pub(crate) use delegate::{DELEGATE, delegate_tools};
pub(crate) use launch::Launch;
pub(crate) use pool::{Lease, Pool};
pub(crate) use presets::{AddedAgent, KnownAgent};
pub(crate) use process::AgentProcess;
pub(crate) use session_options::is_read_only_mode;
pub(crate) use sharing::SharedServer;
pub(crate) use turn::{Audience, Request, Terms};
