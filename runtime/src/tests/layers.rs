//! The modules form no cycle.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// A module may use only those before it.
const LAYERS: &str = "\
    api sync digest clock tokens words events process_log export parser attachments preview core_config gate workspace_root code store folder \
    mcp acp web notes settings environment skills model serve router servers agents approvals chats projects storage turn host runtime tests";

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn each_module_uses_only_those_below_it() {
    let layers: Vec<&str> = LAYERS.split_whitespace().collect();
    let level = |module: &str| {
        layers.iter().position(|layer| *layer == module).unwrap_or_else(|| panic!("{module} has no layer"))
    };
    // The crate's root exports `Host`, so a use of it names no module.
    let uses = Regex::new(r"crate::([a-z_]+)::|use crate::[^;]*\b(Host)\b").unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in sources(&root).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let top = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        for found in uses.captures_iter(&fs::read_to_string(&file).unwrap()) {
            let used = found.get(1).map_or("host", |name| name.as_str());
            assert!(level(used) <= level(module), "{} uses {used}", file.display());
        }
    }
}
