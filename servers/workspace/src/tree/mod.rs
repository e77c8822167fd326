//! A folder's state at one moment, by which the changes of another program are found and taken back.

mod compare;
mod scan;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(crate) use self::compare::{Comparison, compare};
pub(crate) use self::scan::Scan;
use crate::stamp::Stamp;

/// Which part of a workspace is looked at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// Resolved, and empty for the root.
    pub folder: PathBuf,
    /// Any more are left out, the deepest first.
    pub max_files: usize,
}

impl Default for Scope {
    fn default() -> Self {
        Self { folder: PathBuf::new(), max_files: 500_000 }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tree {
    /// Seconds from 1970.
    taken_at: u64,
    pub(crate) is_cut: bool,
    /// By path from the root, with `/` between names.
    nodes: HashMap<String, Node>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    /// `content` names the copy, if there is one.
    File {
        stamp: Stamp,
        mode: u32,
        content: Option<String>,
    },
    Link {
        stamp: Stamp,
        target: PathBuf,
    },
    Folder {
        mode: u32,
    },
    /// A folder that was not entered, a file past the limit, or something that no step could make again.
    Unseen,
}

impl Tree {
    pub(crate) fn contents(&self) -> HashSet<&str> {
        self.nodes.values().filter_map(Node::content).collect()
    }

    pub(crate) fn has_same_nodes(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }

    /// Whether the scan would have seen something at this path.
    fn covers(&self, path: &str) -> bool {
        above(path).find_map(|folder| self.nodes.get(folder)) != Some(&Node::Unseen)
    }
}

impl Node {
    fn content(&self) -> Option<&str> {
        if let Self::File { content, .. } = self { content.as_deref() } else { None }
    }
}

/// The folders that hold `path`, from the nearest to the root.
fn above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain((!path.is_empty()).then_some(""))
}

fn native(path: &str) -> PathBuf {
    path.split_terminator('/').collect()
}
