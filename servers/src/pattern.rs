//! Globs as in `.gitignore`: one with no slash matches a name at any depth. Letter case does not count.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::arguments::Arguments;
use crate::server::ToolError;

pub(crate) struct Patterns {
    names: GlobSet,
    paths: GlobSet,
}

impl Patterns {
    pub(crate) fn new(patterns: &[String]) -> Result<Self, ToolError> {
        let invalid =
            |error| ToolError::Failed(format!("The pattern is not valid ({error}). Use one like *.txt."));
        let (mut names, mut paths) = (GlobSetBuilder::new(), GlobSetBuilder::new());
        for pattern in patterns {
            let pattern = folded(pattern.trim_end_matches('/'));
            let set = if pattern.contains('/') { &mut paths } else { &mut names };
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            set.add(GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)?);
        }
        Ok(Self { names: names.build().map_err(invalid)?, paths: paths.build().map_err(invalid)? })
    }

    pub(crate) fn excluded_by(arguments: &Arguments) -> Result<Self, ToolError> {
        Self::new(&arguments.texts("excludePatterns")?)
    }

    /// `prefix` is the folder's path as a walk gives it.
    pub(crate) fn matches(&self, prefix: &str, name: &str) -> bool {
        (!self.names.is_empty() && self.names.is_match(folded(name)))
            || (!self.paths.is_empty() && self.paths.is_match(folded(&format!("{prefix}{name}"))))
    }
}

/// globset folds only the case of English letters.
fn folded(text: &str) -> String {
    levpro_workspace::folded_name(text).to_lowercase()
}
