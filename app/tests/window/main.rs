//! The window, driven as a user would drive it: by the names that a screen reader announces.

mod approval;
mod chats;
mod composer;
mod models;
mod projects;
mod samples;
mod snapshots;
mod support;
mod transcript;
