//! A folder's index, and search in it by words and by meaning. All calls block.

mod embedder;
pub mod excerpt;
mod folder;
mod forms;
mod index;
pub mod listing;
mod names;
mod ranking;
mod searcher;
pub mod words;

pub use embedder::Embedder;
pub use folder::IndexFolder;
pub use forms::FormCache;
pub use index::{Backlog, Hit, Index};
pub use searcher::{Found, Passage, Searcher};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Workspace(#[from] levpro_workspace::Error),
    #[error("The folder's index failed: {0}. Check the disk's free space.")]
    Database(#[from] rusqlite::Error),
    #[error("The folder's index failed: {0}. Check the disk's free space.")]
    Io(#[from] std::io::Error),
    #[error("Search by meaning failed: {0}. Remove the model granite-embedding-97m, and pull it again.")]
    Embedder(String),
}
