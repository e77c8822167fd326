//! Installing, removing and listing the venv's packages.
//!
//! An install is two runs, so that the network and the venv never meet: the system's Python
//! downloads wheels with no view of the sandbox, and the venv's Python installs them offline.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use levpro_workspace::jail::{Ending, Policy};
use levpro_workspace::{VENV, Workspace};

use super::pip_settings;
use super::requirement::Requirement;
use super::venv::Venv;
use crate::arguments::Arguments;
use crate::server::{ToolError, ToolResult, text};

const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Package {
    name: String,
    version: String,
}

/// Read from folder names, so that nothing in the venv runs. `None` if there is no venv.
pub(super) fn installed(sandbox: &Workspace) -> Option<Vec<Package>> {
    let site_packages = if let Some(folder) = levpro_workspace::platform::VENV_PACKAGES {
        format!("{VENV}/{folder}")
    } else {
        format!("{VENV}/lib/{}/site-packages", sandbox.list(&format!("{VENV}/lib")).ok()?.first()?.name)
    };
    let package = |folder: &str| {
        let (name, version) = folder.strip_suffix(".dist-info")?.rsplit_once('-')?;
        Some(Package { name: name.to_owned(), version: version.to_owned() })
    };
    Some(sandbox.list(&site_packages).ok()?.iter().filter_map(|entry| package(&entry.name)).collect())
}

pub(super) fn listed<'a>(packages: impl IntoIterator<Item = &'a Package>) -> String {
    packages
        .into_iter()
        .map(|Package { name, version }| format!("{name} {version}"))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) async fn install(venv: &Venv<'_>, arguments: &Arguments) -> ToolResult {
    let wanted = Requirement::parse(&arguments.text("name")?)?;
    let before = installed(&venv.folders.sandbox).unwrap_or_default();
    let present = before.iter().find(|package| wanted.is_for(&package.name));
    let already = || text(format!("{} is already installed.", listed(present)));
    if venv.base.built_in.contains(&wanted.name) {
        return text(format!("{} is part of Python. Just import it.", wanted.name));
    } else if present.is_some() && wanted.constraint.is_empty() {
        return already();
    }
    let requirement = format!("{}{}", wanted.name, wanted.constraint);
    let wheels = tempfile::tempdir()?;
    let wheels = wheels.path().canonicalize()?;

    let mut online = Policy { writable: vec![wheels.clone()], ..Policy::new(&wheels) };
    online.readable.clone_from(&venv.base.folders);
    pip_settings::apply(&mut online, venv.base, pip(venv)?).await?;
    // Building a source package would run its code with the network on.
    let download = ["download", "--only-binary=:all:", "--progress-bar=off", &requirement].map(OsStr::new);
    run_pip(venv, online, &venv.base.executable, &download).await.map_err(|error| {
        ToolError::Failed(format!(
            "{requirement} could not be downloaded. Check its name, and the connection. Only packages with \
             wheels can be installed.\n{error}"
        ))
    })?;

    let mut offline = venv.policy();
    offline.readable.push(wheels.clone());
    // Compiling only what gets imported makes a large install several times quicker.
    let install =
        ["install", "--no-compile", "--no-index", "--only-binary=:all:", &requirement, "--find-links"]
            .map(OsStr::new);
    run_pip(venv, offline, &venv.program("python"), &[&install[..], &[wheels.as_os_str()]].concat()).await?;

    let after = installed(&venv.folders.sandbox).unwrap_or_default();
    match listed(after.iter().filter(|package| !before.contains(package))) {
        added if added.is_empty() => already(),
        added => text(format!("Installed {added}.")),
    }
}

pub(super) async fn remove(venv: &Venv<'_>, arguments: &Arguments) -> ToolResult {
    let wanted = Requirement::parse(&arguments.text("name")?)?;
    let packages = installed(&venv.folders.sandbox).unwrap_or_default();
    let Some(package) = packages.iter().find(|package| wanted.is_for(&package.name)) else {
        return Err(ToolError::Failed(format!(
            "{} is not installed. Call env_status to see what is.",
            wanted.name
        )));
    };
    run_pip(
        venv,
        venv.policy(),
        &venv.program("python"),
        &["uninstall", "--yes", &wanted.name].map(OsStr::new),
    )
    .await?;
    text(format!("Removed {}.", listed([package])))
}

/// The venv has no pip of its own, which makes it quick to create.
fn pip<'a>(venv: &Venv<'a>) -> Result<&'a Path, ToolError> {
    venv.base.pip.as_deref().ok_or_else(|| {
        ToolError::Failed(format!(
            "{} has no pip. Install it (apt install python3-venv), then restart.",
            venv.base
        ))
    })
}

async fn run_pip(
    venv: &Venv<'_>,
    mut policy: Policy,
    python: &Path,
    args: &[&OsStr],
) -> Result<(), ToolError> {
    let pip = pip(venv)?;
    policy.readable.extend(pip.parent().map(Path::to_owned));
    policy.time_limit = TIME_LIMIT;
    let flags = ["--quiet", "--no-input", "--no-cache-dir", "--disable-pip-version-check"].map(OsStr::new);
    let outcome =
        policy.run(python, &[&["-I".as_ref(), pip.as_os_str()], &flags[..], args].concat(), b"").await?;
    match outcome.ending {
        Ending::Exited(0) => Ok(()),
        Ending::OutOfTime => Err(ToolError::Failed("pip took too long and was stopped.".into())),
        _ => {
            // Pip can list every release that ever was.
            let mut last: Vec<&str> = outcome.stderr.lines().rev().take(4).collect();
            last.reverse();
            let last: Vec<&str> = last.iter().map(|line| &line[..line.floor_char_boundary(300)]).collect();
            Err(ToolError::Failed(format!("pip failed:\n{}", last.join("\n"))))
        }
    }
}
