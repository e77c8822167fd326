//! What front ends see: the commands they send, the events they receive, and the data in both.
//!
//! No type here holds a secret, except the commands that set one, and the local API's own key.

mod agent;
mod chat;
mod code;
mod command;
mod context;
mod echo;
mod error;
mod event;
mod notice;
mod overview;
mod preview;
mod question;
mod response;
mod server;
mod skill;
mod storage;
mod turn;

pub use agent::*;
pub use chat::*;
pub use code::*;
pub use command::*;
pub use context::*;
pub use echo::{CallEcho, Echo};
pub use error::*;
pub use event::*;
pub use notice::*;
pub use overview::*;
pub use preview::*;
pub use question::*;
pub use response::*;
pub use server::*;
pub use skill::*;
pub use storage::*;
pub use turn::*;
