//! The steps that lead from one [`Tree`] to another.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::{Node, Tree, above, native};
use crate::step::{OWNERS_RIGHTS, Step};

#[derive(Default)]
pub(crate) struct Comparison {
    pub(crate) steps: Vec<Step<String>>,
    /// The files and links that were made, changed or deleted.
    pub(crate) changed: Vec<String>,
    /// What changed, and cannot be put back.
    pub(crate) unrecorded: Vec<String>,
}

/// Steps are taken in this order, and taken back in the opposite one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    OpenFolders,
    Delete,
    /// Those whose place a file or a link takes.
    RemoveDisplacedFolders,
    MakeFolders,
    Move,
    Write,
    RemoveFolders,
    SetModes,
}

type Change<'a> = (Option<&'a Node>, Option<&'a Node>);

/// Leaves out the paths that `is_accounted_for` names, and what was last touched after `until`.
pub(crate) fn compare(
    before: &Tree,
    after: &Tree,
    until: u64,
    is_accounted_for: impl Fn(&Path) -> bool,
) -> Comparison {
    let paths =
        before.nodes.keys().chain(after.nodes.keys().filter(|path| !before.nodes.contains_key(*path)));
    // Sorted, so that a folder comes before all that is in it.
    let mut changes: BTreeMap<&str, Change> = paths
        .map(|path| (path.as_str(), (before.nodes.get(path), after.nodes.get(path))))
        .filter(|(path, (old, new))| old != new && before.covers(path) && after.covers(path))
        .filter(|(path, _)| !is_accounted_for(&native(path)))
        .filter(|(_, (_, new))| match new {
            Some(Node::File { stamp, .. } | Node::Link { stamp, .. }) => stamp.touched() <= until,
            _ => true,
        })
        .collect();

    let mut plan = Plan { before, after, steps: Vec::new(), found: Comparison::default() };
    for (from, to) in plan.moves(&changes) {
        plan.add(Phase::Move, Step::Move { from: native(from), to: native(to), files: 1 });
        plan.found.changed.extend([from, to].map(String::from));
        changes.remove(from);
        changes.insert(to, (before.nodes.get(from), after.nodes.get(to)));
    }
    for (path, change) in changes {
        plan.note(path, change);
    }
    plan.finish()
}

struct Plan<'a> {
    before: &'a Tree,
    after: &'a Tree,
    steps: Vec<(Phase, Step<String>)>,
    found: Comparison,
}

impl Plan<'_> {
    fn add(&mut self, phase: Phase, step: Step<String>) {
        self.steps.push((phase, step));
    }

    /// The files that are gone from one path and new at another. A move needs no copy, so any size will do.
    fn moves<'p>(&self, changes: &BTreeMap<&'p str, Change>) -> Vec<(&'p str, &'p str)> {
        let (mut gone, mut moves) = (HashMap::new(), Vec::new());
        for (&path, change) in changes {
            if let (Some(Node::File { stamp, content, .. }), None) = change
                && !is_displaced(self.after, path)
            {
                gone.insert(stamp.of_content(), (path, content));
            }
        }
        for (&path, change) in changes {
            if let (None, Some(Node::File { stamp, content, .. })) = change
                && !is_displaced(self.before, path)
                && let Some((from, old)) = gone.remove(&stamp.of_content())
                && (old == content || old.is_none() || content.is_none())
            {
                moves.push((from, path));
            }
        }
        moves
    }

    fn note(&mut self, path: &str, (old, new): Change) {
        use Node::{File, Folder, Link, Unseen};
        match (old, new) {
            (
                Some(File { stamp: was, mode: before, content: old }),
                Some(File { stamp, mode: after, content: new }),
            ) => {
                match (old, new) {
                    (Some(_), Some(_)) if old == new => {}
                    (Some(_), Some(_)) => {
                        let (before, after) = (old.clone(), new.clone());
                        self.add(Phase::Write, Step::Write { path: native(path), before, after, mode: None });
                        self.found.changed.push(path.to_owned());
                    }
                    _ if was.of_content() == stamp.of_content() => {}
                    _ => self.give_up(path),
                }
                if before != after {
                    self.set_mode(Phase::SetModes, path, *before, *after);
                    self.found.changed.push(path.to_owned());
                }
            }
            (Some(Folder { mode: before }), Some(Folder { mode: after })) => {
                self.set_mode(Phase::OpenFolders, path, *before, before | OWNERS_RIGHTS);
                self.set_mode(Phase::SetModes, path, before | OWNERS_RIGHTS, *after);
            }
            (Some(Link { target: old, .. }), Some(Link { target: new, .. })) if old == new => {}
            (None, Some(Unseen)) => {}
            (Some(Unseen), None) if path.ends_with("__pycache__") => {}
            (Some(Unseen | File { content: None, .. }), _)
            | (_, Some(Unseen | File { content: None, .. })) => {
                self.give_up(path);
            }
            _ => {
                if let Some(old) = old {
                    self.remove(path, old);
                }
                if let Some(new) = new {
                    self.make(path, new);
                }
                if [old, new].iter().any(|node| matches!(node, Some(File { .. } | Link { .. }))) {
                    self.found.changed.push(path.to_owned());
                }
            }
        }
    }

    fn remove(&mut self, name: &str, node: &Node) {
        let path = native(name);
        match node.clone() {
            Node::File { mode, content, .. } => {
                self.add(Phase::Delete, Step::Write { path, before: content, after: None, mode: Some(mode) });
            }
            Node::Link { target, .. } => self.add(Phase::Delete, Step::RemoveLink { path, target }),
            Node::Folder { mode } => {
                let is_replaced = self.after.nodes.contains_key(name) || is_displaced(self.after, name);
                self.set_mode(Phase::OpenFolders, name, mode, mode | OWNERS_RIGHTS);
                self.add(
                    if is_replaced { Phase::RemoveDisplacedFolders } else { Phase::RemoveFolders },
                    Step::RemoveFolder { path },
                );
            }
            Node::Unseen => {}
        }
    }

    fn make(&mut self, name: &str, node: &Node) {
        let path = native(name);
        match node.clone() {
            Node::File { mode, content, .. } => {
                self.add(Phase::Write, Step::Write { path, before: None, after: content, mode: Some(mode) });
            }
            Node::Link { target, .. } => self.add(Phase::Write, Step::MakeLink { path, target }),
            Node::Folder { mode } => {
                self.add(Phase::MakeFolders, Step::MakeFolder { path });
                self.set_mode(Phase::SetModes, name, mode | OWNERS_RIGHTS, mode);
            }
            Node::Unseen => {}
        }
    }

    fn set_mode(&mut self, phase: Phase, path: &str, before: u32, after: u32) {
        // The root has no parent through which its mode could be set.
        if !path.is_empty() {
            self.add(phase, Step::Mode { path: native(path), before, after });
        }
    }

    fn give_up(&mut self, path: &str) {
        self.found.changed.push(path.to_owned());
        self.found.unrecorded.push(path.to_owned());
    }

    fn finish(mut self) -> Comparison {
        self.steps.sort_by_key(|(phase, _)| *phase);
        for steps in self.steps.chunk_by_mut(|(phase, _), (next, _)| phase == next) {
            // A folder is emptied before it goes, and filled before it is closed.
            if matches!(steps[0].0, Phase::RemoveDisplacedFolders | Phase::RemoveFolders | Phase::SetModes) {
                steps.reverse();
            }
        }
        self.found.changed.sort();
        self.found.changed.dedup();
        Comparison { steps: self.steps.into_iter().map(|(_, step)| step).collect(), ..self.found }
    }
}

/// Whether a file or a link stands where a folder above `path` would be.
fn is_displaced(tree: &Tree, path: &str) -> bool {
    matches!(
        above(path).find_map(|folder| tree.nodes.get(folder)),
        Some(Node::File { .. } | Node::Link { .. })
    )
}
