//! Where other hosts keep their servers.

use std::path::{Path, PathBuf};

use crate::folder::children;

const IN_PROJECT: [&str; 3] = [".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"];
const IN_HOME: [&str; 5] = [
    ".cursor/mcp.json",
    ".lmstudio/mcp.json",
    ".cache/lm-studio/mcp.json",
    ".config/zed/settings.json",
    ".local/share/Jan/data/mcp_config.json",
];
const VS_CODE_EDITIONS: [&str; 3] = ["Code", "Code - Insiders", "VSCodium"];

pub(super) fn in_home(home: &Path) -> Vec<PathBuf> {
    let config = config_folder(home);
    let mut files =
        vec![config.join("Claude/claude_desktop_config.json"), config.join("Jan/data/mcp_config.json")];
    files.extend(IN_HOME.map(|file| home.join(file)));
    for user in VS_CODE_EDITIONS.map(|edition| config.join(edition).join("User")) {
        files.extend([user.join("mcp.json"), user.join("settings.json")]);
        files.extend(children(&user.join("profiles")).iter().map(|profile| profile.join("mcp.json")));
    }
    files
}

pub(super) fn in_project(project: &Path) -> [PathBuf; 3] {
    IN_PROJECT.map(|file| project.join(file))
}

pub(super) fn project_of(file: &Path) -> Option<PathBuf> {
    let relative = IN_PROJECT.iter().map(Path::new).find(|relative| file.ends_with(relative))?;
    file.ancestors().nth(relative.iter().count()).map(Path::to_owned)
}

/// The system's own setting holds only for the real home.
fn config_folder(home: &Path) -> PathBuf {
    let usual = match std::env::consts::OS {
        "macos" => "Library/Application Support",
        "windows" => "AppData/Roaming",
        _ => ".config",
    };
    match dirs::config_dir() {
        Some(folder) if dirs::home_dir().as_deref() == Some(home) => folder,
        _ => home.join(usual),
    }
}
