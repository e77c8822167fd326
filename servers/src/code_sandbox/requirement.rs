//! A package name with optional extras and version, and nothing else that pip would accept.

use levpro_workspace::packages::normal_name;

use crate::server::ToolError;

/// Pip takes a name with one of these endings for a file.
const ARCHIVES: [&str; 11] =
    [".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".tlz", ".lz"];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Requirement {
    pub(super) name: String,
    /// The extras and version, as in `[excel]>=2.1`.
    pub(super) constraint: String,
}

impl Requirement {
    pub(super) fn parse(text: &str) -> Result<Self, ToolError> {
        let text = text.trim();
        let (name, rest) = text.split_at(text.find(|c| !is_name_character(c)).unwrap_or(text.len()));
        let constraint = rest.replace(' ', "");
        let (extras, versions) = match constraint.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((extras, versions)) => (Some(extras), versions),
            None => (None, constraint.as_str()),
        };
        let is_archive = |part: &str| ARCHIVES.iter().any(|ending| part.to_lowercase().ends_with(ending));
        let valid = is_name(name)
            && extras.is_none_or(|extras| extras.split(',').all(is_name))
            && (versions.is_empty() || versions.split(',').all(is_version))
            && !is_archive(name)
            && !is_archive(versions);
        if !valid {
            return Err(ToolError::Usage(
                "\"name\" must be one package, such as pandas or pandas==2.2.3; never a flag, path or URL."
                    .into(),
            ));
        }
        Ok(Self { name: name.to_owned(), constraint })
    }

    pub(super) fn is_for(&self, package: &str) -> bool {
        normal_name(&self.name) == normal_name(package)
    }
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}

fn is_name(name: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    name.starts_with(alphanumeric) && name.ends_with(alphanumeric) && name.chars().all(is_name_character)
}

fn is_version(clause: &str) -> bool {
    let version =
        ["==", "~=", "!=", "<=", ">=", "<", ">"].iter().find_map(|operator| clause.strip_prefix(operator));
    version.is_some_and(|version| {
        version.starts_with(|c: char| c.is_ascii_digit())
            && version.chars().all(|c| is_name_character(c) || "*+!".contains(c))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_with_extras_and_a_version_is_accepted() {
        for good in ["pandas", " ruamel.yaml ", "pandas == 2.2.3", "a[x,y]>=1,<2", "b==1.*"] {
            assert!(Requirement::parse(good).is_ok(), "{good}");
        }
        let flags = ["-r x", "--pre", "a --pre", "a==1 --index-url=x"];
        let places = [".", "./a", "/a", "a.whl", "a.tar.gz", "a==1.zip", "a @ file:///a", "git+file:///a"];
        for bad in [&flags[..], &places, &["", "a b", "a;b", "a\nb", "a=1", "a[", "é"]].concat() {
            assert!(Requirement::parse(bad).is_err(), "{bad}");
        }
    }
}
