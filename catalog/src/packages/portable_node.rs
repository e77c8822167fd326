//! Downloading Node into the data folder, for a machine that has none that is new enough.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::Staging;
use super::node::MIRROR_VARIABLE;
use crate::error::IoContext;
use crate::folder::{children, file_name, remove_tree};
use crate::job::Job;
use crate::net::{Download, Remote, ensure_space};
use crate::{DataFolder, Progress, Result};

/// The newest release of a long-term line, so that a new install has its security fixes.
pub(super) const RELEASE: &str = "latest-v24.x";
/// Room for the archive and its content together.
const NEEDED_BYTES: u64 = 350_000_000;

/// The folder of an unpacked release that holds `node` and `npm`.
pub(super) fn programs(release: &Path) -> PathBuf {
    release.join(crate::platform::NODE_PROGRAMS)
}

/// How the name of this platform's archive ends.
pub(super) fn archive_suffix() -> String {
    let arch = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    match OS {
        "windows" => format!("-win-{arch}.zip"),
        "macos" => format!("-darwin-{arch}.tar.gz"),
        other => format!("-{other}-{arch}.tar.gz"),
    }
}

/// The caller holds the lock for Node.
pub(super) async fn install(
    folder: &DataFolder,
    mirror: &str,
    suffix: String,
    job: &mut Job<'_>,
) -> Result<()> {
    let remote = Remote::new(mirror, MIRROR_VARIABLE)?;
    let (_, sums) = remote.document(&remote.url(&format!("{RELEASE}/SHASUMS256.txt")), "Node", job).await?;
    let sums = String::from_utf8_lossy(&sums);
    let (sha256, name) = find_archive(&sums, &suffix)
        .ok_or_else(|| remote.bad_answer(format!("it lists no Node whose name ends in {suffix}")))?;

    // The archive lies outside the staging folder, so that an interrupted download resumes.
    let downloads = folder.portable_node().with_file_name("node-download");
    ensure_space(&downloads, NEEDED_BYTES)?;
    let archive = downloads.join(name);
    let url = remote.url(&format!("{RELEASE}/{name}"));
    Download { url, path: archive.clone(), size: None, sha256: Some(sha256.to_owned()) }
        .run(&remote, job)
        .await?;

    job.report(Progress::Installing { name: "Node".to_owned() });
    let staging = Staging::beside(&folder.portable_node())?;
    let unpacked = staging.path().join("unpacked");
    let destination = unpacked.clone();
    let outcome = job.blocking(move |_| unpack(&archive, &destination).or_cannot("unpack", &archive)).await?;
    remove_tree(&downloads)?;
    outcome?;
    match children(&unpacked).as_slice() {
        [release] => staging.publish(release),
        _ => Err(remote.bad_answer(format!("{name} is not a Node release"))),
    }
}

/// The hash and the name of the archive, from lines of the form `HASH  NAME`.
fn find_archive<'a>(sums: &'a str, suffix: &str) -> Option<(&'a str, &'a str)> {
    let plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
    let mut rows =
        sums.lines().filter_map(|line| line.split_once(' ')).map(|(hash, name)| (hash, name.trim()));
    rows.find(|(_, name)| name.starts_with("node-v") && name.ends_with(suffix) && plain(name))
}

/// Both libraries refuse entries that lead out of `destination`.
fn unpack(archive: &Path, destination: &Path) -> io::Result<()> {
    let file = File::open(archive)?;
    if file_name(archive).ends_with(".zip") {
        Ok(zip::ZipArchive::new(file)?.extract(destination)?)
    } else {
        tar::Archive::new(flate2::read::GzDecoder::new(file)).unpack(destination)
    }
}
