//! Which installs a saved grant does not cover.

use levpro_workspace::packages::{is_well_known, normal_name, own_module};

use crate::turn::context::TurnContext;

/// The package of a requirement, unless it is well known or the user has named it.
pub(super) fn unknown_package(cx: &TurnContext<'_>, requirement: &str) -> Option<String> {
    let package = words(requirement).next()?;
    let is_named = cx.messages().flat_map(words).any(|word| normal_name(word) == normal_name(package));
    // The user may well speak of their own module.
    let is_wanted = is_well_known(package)
        || (is_named && own_module(&cx.workspace, &package.replace('-', "_")).is_none());
    (!is_wanted).then(|| package.to_owned())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter));
    parts.map(|word| word.trim_matches('.')).filter(|word| !word.is_empty())
}
