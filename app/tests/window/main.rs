//! The window, driven as a user would drive it: by the names that a screen reader announces.

mod agents;
mod approval;
mod chats;
mod code;
mod composer;
mod files;
mod getting_out;
mod models;
mod offers;
mod office_day;
mod projects;
mod samples;
mod servers;
mod snapshots;
mod support;
mod teaching;
mod transcript;
