//! Opens the network to pip, with the user's package index and logins and nothing else of theirs.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use levpro_workspace::jail::Policy;
use levpro_workspace::jail::network::{self, show};
use levpro_workspace::python::Python;

use crate::server::ToolError;

const OPTIONS: [&str; 11] = [
    "index-url",
    "extra-index-url",
    "no-index",
    "find-links",
    "trusted-host",
    "proxy",
    "cert",
    "client-cert",
    "timeout",
    "default-timeout",
    "retries",
];
/// Later sections override earlier ones.
const SECTIONS: [&str; 4] = ["global", "download", "install", ":env:"];

pub(super) async fn apply(policy: &mut Policy, python: &Python, pip: &Path) -> Result<(), ToolError> {
    for (option, value) in configured(&listing(python, pip, &policy.directory).await?) {
        // A value is one place, perhaps with spaces in it, or a list of them.
        for place in value.split_whitespace().chain([value.as_str()]) {
            show(policy, Path::new(place.strip_prefix("file://").unwrap_or(place)));
        }
        policy.set_env(format!("PIP_{}", option.to_uppercase().replace('-', "_")), value);
    }
    network::allow(policy);
    let default = || Some(std::env::home_dir()?.join(".netrc"));
    if let Some(logins) = std::env::var_os("NETRC").map(PathBuf::from).or_else(default) {
        show(policy, &logins);
        policy.set_env("NETRC", logins);
    }
    Ok(())
}

/// Pip itself knows best where its settings are. This is the system's pip, in an empty folder.
async fn listing(python: &Python, pip: &Path, folder: &Path) -> Result<String, ToolError> {
    let mut command = tokio::process::Command::new(&python.executable);
    command.arg("-I").arg(pip).args(["config", "list"]).current_dir(folder).stdin(Stdio::null());
    let output = command.env_remove("PIP_QUIET").kill_on_drop(true).output().await?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(text);
    }
    // Going on without them could fetch a private name from the public index.
    let why = text + &String::from_utf8_lossy(&output.stderr);
    Err(ToolError::Failed(format!(
        "pip's settings could not be read. Repair its configuration file.\n{}",
        why.trim()
    )))
}

/// Reads lines such as `global.index-url='https://…'`, whose values are Python literals.
fn configured(listing: &str) -> Vec<(&str, String)> {
    let in_section = |section: &'static str| {
        listing.lines().filter_map(move |line| {
            let (option, literal) = line.strip_prefix(section)?.strip_prefix('.')?.split_once('=')?;
            let parts = literal.get(1..literal.len().checked_sub(1)?)?.split(r"\\");
            let value = parts.map(|part| part.replace(r"\n", " ")).collect::<Vec<_>>().join(r"\");
            OPTIONS.contains(&option).then_some((option, value.trim().to_owned()))
        })
    };
    SECTIONS.into_iter().flat_map(in_section).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sources_are_taken_and_the_environment_comes_last() {
        let listing = ":env:.index-url='b'\nglobal.index-url='a'\nglobal.find-links='\\nx\\nC:\\\\new'\ninstall.target='t'\n";
        let expected = [("index-url", "a"), ("find-links", r"x C:\new"), ("index-url", "b")];
        assert_eq!(configured(listing), expected.map(|(option, value)| (option, value.to_owned())));
    }
}
