//! The runtime's structure, and its owners with no child process.

mod layers;
mod owners;
