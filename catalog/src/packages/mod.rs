//! Servers that come as npm packages, and the Node that runs them.

mod node;
mod npm;
mod portable_node;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use self::node::NodeSources;
pub use self::node::{Node, find_node};
use crate::error::IoContext;
use crate::folder::{children, create_private_dir, file_name, move_into_place};
use crate::job::Job;
use crate::servers::BuiltIn;
use crate::{Catalog, DataFolder, Error, Progress, Result};

#[derive(Deserialize)]
pub(crate) struct Package {
    name: String,
    version: String,
    /// The script to run, relative to the package.
    main: String,
}

/// Installs the npm package of a built-in server, and a portable Node if one is needed.
///
/// Does nothing when both are there, or when the server has no package. Whatever happens, the package
/// is either whole or absent.
pub async fn install_package(
    folder: &DataFolder,
    id: &str,
    progress: impl FnMut(Progress) + Send,
    cancel: &CancellationToken,
) -> Result<()> {
    let built_in = BuiltIn::find(id).ok_or_else(|| Error::UnknownServer(id.to_owned()))?;
    if let Some(package) = &built_in.package {
        package.install(folder, id, &NodeSources::from_env(), &mut Job::new(progress, cancel)).await?;
    }
    Catalog::sync(folder).map(drop)
}

impl Package {
    pub(crate) fn entry_point(&self, folder: &DataFolder, id: &str) -> PathBuf {
        prefix(folder, id).join(self.relative_entry_point())
    }

    pub(crate) fn relative_entry_point(&self) -> PathBuf {
        self.relative_folder().join(&self.main)
    }

    fn relative_folder(&self) -> PathBuf {
        Path::new("node_modules").join(&self.name)
    }

    pub(crate) fn is_installed(&self, folder: &DataFolder, id: &str) -> bool {
        self.is_under(&prefix(folder, id))
    }

    fn is_under(&self, prefix: &Path) -> bool {
        let description = std::fs::read(prefix.join(self.relative_folder()).join("package.json"));
        let description = description.ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        description.is_some_and(|package| package["version"] == self.version)
            && prefix.join(self.relative_entry_point()).is_file()
    }

    async fn install(
        &self,
        folder: &DataFolder,
        id: &str,
        sources: &NodeSources,
        job: &mut Job<'_>,
    ) -> Result<()> {
        let spec = format!("{}@{}", self.name, self.version);
        let _lock = job.lock(folder, &format!("package-{id}"), &spec).await?;
        let installed = self.is_installed(folder, id);
        let node = sources.ensure(folder, !installed, job).await?;
        if installed {
            return Ok(());
        }
        job.report(Progress::Installing { name: spec.clone() });
        let staging = Staging::beside(&prefix(folder, id))?;
        let staged = staging.path().join("npm");
        npm::install(&spec, &staged, &staging.path().join("cache"), &node, sources, job).await?;
        if !self.is_under(&staged) {
            return Err(Error::Npm {
                package: spec,
                output: format!("it succeeded, but {} is missing", self.main),
            });
        }
        staging.publish(&staged)
    }
}

fn prefix(folder: &DataFolder, id: &str) -> PathBuf {
    folder.mcp_servers().join(id).join("npm")
}

/// A scratch folder in which another is built, to take its place by one rename. It goes when dropped.
struct Staging {
    scratch: TempDir,
    target: PathBuf,
}

impl Staging {
    const PREFIX: &str = ".staging-";

    /// The caller holds the lock for `target`, so any other staging folder is from a killed process.
    fn beside(target: &Path) -> Result<Self> {
        let parent = target.parent().unwrap_or(target);
        create_private_dir(parent)?;
        for stale in children(parent).iter().filter(|path| file_name(path).starts_with(Self::PREFIX)) {
            let _ = std::fs::remove_dir_all(stale);
        }
        let scratch = TempDir::with_prefix_in(Self::PREFIX, parent).or_cannot("write to", parent)?;
        Ok(Self { scratch, target: target.to_owned() })
    }

    fn path(&self) -> &Path {
        self.scratch.path()
    }

    fn publish(self, finished: &Path) -> Result<()> {
        if self.target.symlink_metadata().is_ok() {
            move_into_place(&self.target, &self.path().join("replaced"))?;
        }
        move_into_place(finished, &self.target)
    }
}
