//! HTTP: the client, requests that try again, and downloads that resume.

mod client;
mod download;
mod remote;
#[cfg(test)]
mod tests;

pub use client::{http_client, pinned_client, root_cause, same_origin_client};
pub(crate) use download::{Download, ensure_space};
pub(crate) use remote::Remote;
pub use remote::retry_after;
