//! Finding a Node that is new enough.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use semver::Version;

use super::portable_node;
use crate::job::Job;
use crate::{DataFolder, Error, Result};

/// The oldest Node that runs every package in the catalog.
const MINIMUM: Version = Version::new(20, 18, 1);
const OFFICIAL_RELEASES: &str = "https://nodejs.org/dist";
pub(super) const MIRROR_VARIABLE: &str = "LEVPRO_NODE_MIRROR";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    pub path: PathBuf,
    /// Such as "22.11.0".
    pub version: String,
    /// Whether this is the copy in the data folder.
    pub portable: bool,
}

/// The first Node on PATH that is new enough, or else the portable one. Never downloads.
pub fn find_node(folder: &DataFolder) -> Result<Node> {
    NodeSources::from_env()
        .find(folder, false)
        .ok_or_else(|| Error::NodeMissing { needed: MINIMUM.to_string() })
}

/// Where Node and npm may come from.
#[derive(Clone)]
pub(super) struct NodeSources {
    pub(super) search_path: Vec<PathBuf>,
    pub(super) mirror: String,
    pub(super) minimum: Version,
    /// Set for npm on top of the host's environment.
    pub(super) npm_env: Vec<(&'static str, OsString)>,
}

impl NodeSources {
    pub(super) fn from_env() -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mirror = std::env::var(MIRROR_VARIABLE).ok().filter(|mirror| !mirror.is_empty());
        Self {
            // A relative entry would run whatever the current folder calls "node".
            search_path: std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect(),
            mirror: mirror.unwrap_or_else(|| OFFICIAL_RELEASES.to_owned()),
            minimum: MINIMUM,
            npm_env: Vec::new(),
        }
    }

    pub(super) fn find(&self, folder: &DataFolder, with_npm: bool) -> Option<Node> {
        let portable = portable_node::programs(&folder.portable_node());
        self.search_path.iter().chain([&portable]).find_map(|programs| {
            let path = program(programs, "node")?;
            let version = version_of(&path).filter(|version| *version >= self.minimum)?.to_string();
            let node = Node { path, version, portable: *programs == portable };
            (!with_npm || self.npm_for(&node).is_some()).then_some(node)
        })
    }

    /// Finds a Node, downloading the portable one if there is no other.
    pub(super) async fn ensure(
        &self,
        folder: &DataFolder,
        with_npm: bool,
        job: &mut Job<'_>,
    ) -> Result<Node> {
        let search = || {
            let (sources, folder) = (self.clone(), folder.clone());
            move |_: &dyn Fn(_) -> bool| sources.find(&folder, with_npm)
        };
        let _lock = job.lock(folder, "node", "Node").await?;
        if let Some(node) = job.blocking(search()).await? {
            return Ok(node);
        }
        let unavailable = |reason| Error::NodeUnavailable { needed: self.minimum.to_string(), reason };
        match portable_node::install(folder, &self.mirror, portable_node::archive_suffix(), job).await {
            Ok(()) => {}
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(Error::Refused { host, status, .. }) => {
                return Err(unavailable(format!("{host} answered {status}.")));
            }
            Err(error) => return Err(unavailable(error.to_string())),
        }
        job.blocking(search()).await?.ok_or_else(|| unavailable("it does not run on this system.".to_owned()))
    }

    /// The folders to search for programs, starting with that of `node`.
    pub(super) fn search_path_for<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Path> {
        node.path.parent().into_iter().chain(self.search_path.iter().map(PathBuf::as_path))
    }

    pub(super) fn npm_for(&self, node: &Node) -> Option<PathBuf> {
        self.search_path_for(node).find_map(|programs| program(programs, "npm"))
    }
}

/// A command that opens no console window when the app has none.
pub(super) fn background_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    crate::platform::open_no_console(&mut command);
    command
}

fn program(folder: &Path, name: &str) -> Option<PathBuf> {
    which::which(folder.join(name)).ok()
}

/// Each program is run once, unless it is replaced.
fn version_of(node: &Path) -> Option<Version> {
    static KNOWN: Mutex<BTreeMap<(PathBuf, SystemTime), Version>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let program = (node.to_owned(), node.metadata().ok()?.modified().ok()?);
    if let Some(version) = known().get(&program) {
        return Some(version.clone());
    }
    let version = ask_version(node)?;
    known().insert(program, version.clone());
    Some(version)
}

fn ask_version(node: &Path) -> Option<Version> {
    for _ in 0..20 {
        match background_command(node).arg("--version").output() {
            // Just after unpacking, a child that another thread is starting may still hold the file open.
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(50));
            }
            output => {
                return str::from_utf8(&output.ok()?.stdout).ok()?.trim().strip_prefix('v')?.parse().ok();
            }
        }
    }
    None
}
