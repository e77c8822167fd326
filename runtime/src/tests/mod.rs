//! Each owner by itself, with no host and no child process.

mod layers;
mod owners;
