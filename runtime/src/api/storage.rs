//! What takes room on the disk, and can be cleared.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stock {
    Models,
    /// The models' saved states.
    Cache,
    Index,
    Journals,
    /// Those of chats and those of projects.
    Sandboxes,
}

impl Stock {
    pub const ALL: [Self; 5] = [Self::Models, Self::Cache, Self::Index, Self::Journals, Self::Sandboxes];
}
