//! The modules form no cycle, and neither do the parts of a turn.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// A module may use only those before it.
const LAYERS: &str = "\
    api sync digest clock tokens words events process_log export parser attachments preview core_config gate workspace_root code store folder \
    mcp acp web notes settings environment skills model serve router servers agents approvals chats projects storage turn host runtime tests";
const PARTS_OF_A_TURN: &str = "\
    server_ids report wait runaway title entries history record interaction undo agent delegate context model forms sight attachments \
    compaction briefing folder tools prompt reply routing tool_loop jobs lead converse prefixes warm submit";

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// `used_by` gives the modules that a text uses, and is told whether its file is the top of its module.
fn assert_order(folder: &str, order: &str, used_by: impl Fn(&str, bool) -> Vec<String>) {
    let level = |module: &str| {
        order
            .split_whitespace()
            .position(|it| it == module)
            .unwrap_or_else(|| panic!("{module} has no layer"))
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    for file in
        sources(&root).into_iter().filter(|it| ![root.join("lib.rs"), root.join("mod.rs")].contains(it))
    {
        let top = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        let is_top = file == root.join(top) || file == root.join(top).join("mod.rs");
        for used in used_by(&fs::read_to_string(&file).unwrap(), is_top) {
            assert!(level(&used) <= level(module), "{} uses {used}", file.display());
        }
    }
}

#[test]
fn each_module_uses_only_those_below_it() {
    // The crate's root exports `Host`, so a use of it names no module.
    let uses = Regex::new(r"crate::([a-z_]+)::|use crate::[^;]*\b(Host)\b").unwrap();
    assert_order("src", LAYERS, |text, _| {
        uses.captures_iter(text)
            .map(|found| found.get(1).map_or("host", |name| name.as_str()).to_owned())
            .collect()
    });
}

#[test]
fn each_part_of_a_turn_uses_only_those_below_it() {
    let uses = Regex::new(r"(crate::turn|(?m:^)use super)::(\{[^}]*|\w+)").unwrap();
    assert_order("src/turn", PARTS_OF_A_TURN, |text, is_top| {
        let found = uses.captures_iter(text).filter(|found| is_top || &found[1] == "crate::turn");
        let names =
            found.flat_map(|found| Vec::from_iter(found[2].split(['{', ',']).map(|it| it.trim().to_owned())));
        names.filter(|name| name.starts_with(char::is_lowercase)).collect()
    });
}
