//! Patterns as a shell writes them, in any letter case.
//!
//! globset works on bytes, so its `?`, classes and case folding fail outside ASCII.

use regex::{Regex, RegexBuilder};

use crate::{Error, folded_name};

pub(crate) fn has_wildcards(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

#[derive(Debug)]
pub(crate) struct Glob(Regex);

impl Glob {
    pub(crate) fn new(pattern: &str) -> Result<Self, Error> {
        let regex = RegexBuilder::new(&format!("^{}$", translated(&folded_name(pattern))))
            .case_insensitive(true)
            .build();
        regex.map(Self).map_err(|_| Error::BadPattern(pattern.to_owned()))
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        self.0.is_match(&folded_name(path))
    }

    /// What the pattern's `*` stood for, if it has exactly one.
    pub(crate) fn star(&self, path: &str) -> Option<String> {
        if self.0.captures_len() != 2 {
            return None;
        }
        Some(self.0.captures(&folded_name(path))?.get(1)?.as_str().to_owned())
    }
}

/// A bracket or brace that is left open gives an invalid expression.
fn translated(pattern: &str) -> String {
    let (mut regex, mut open_braces, mut in_class) = (String::new(), 0_usize, false);
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            ']' if in_class => {
                in_class = false;
                regex += "]&&[^/]]";
            }
            '-' if in_class => regex.push('-'),
            '[' if !in_class => {
                in_class = true;
                regex += if characters.next_if(|next| "!^".contains(*next)).is_some() { "[[^" } else { "[[" };
            }
            _ if in_class => regex += &regex::escape(&character.to_string()),
            '*' if characters.next_if_eq(&'*').is_some() => {
                regex += if characters.next_if_eq(&'/').is_some() { "(?:[^/]+/)*" } else { "(?s:.*)" };
            }
            '*' => regex += "([^/]*)",
            '?' => regex += "[^/]",
            '{' => {
                open_braces += 1;
                regex += "(?:";
            }
            ',' if open_braces > 0 => {
                // Models put a space after the comma.
                characters.next_if_eq(&' ');
                regex.push('|');
            }
            '}' if open_braces > 0 => {
                open_braces -= 1;
                regex.push(')');
            }
            _ => regex += &regex::escape(&character.to_string()),
        }
    }
    regex
}
