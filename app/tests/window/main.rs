//! The window, driven as a user would drive it: by the names that a screen reader announces.

mod agents;
mod approval;
mod chats;
mod code;
mod composer;
mod models;
mod offers;
mod projects;
mod samples;
mod servers;
mod snapshots;
mod support;
mod transcript;
