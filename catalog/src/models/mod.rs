//! Models: which there are, which suit this machine, and getting them onto its disk.

mod elsewhere;
mod gguf_name;
mod hub;
mod list;
mod machine;
mod projector;
mod pull;
mod search;
mod spec;
mod store;
#[cfg(test)]
mod tests;

pub use elsewhere::{FoundModel, OLLAMA, OLLAMA_ENDPOINT, found_elsewhere};
pub use gguf_name::active_share;
pub use hub::{RepoFile, quantisations};
pub use list::{EMBEDDER, Model, Quantisation, list, recommended};
pub use machine::Fit;
pub use projector::{PROJECTOR_SUFFIX, projector_of, seeing};
pub use pull::{Convert, pull, pull_recommended};
pub use search::{HubModel, search};
pub use store::{InstalledModel, embedder, installed, remove, resolve};
