//! The causes of errors in the user's language.
//!
//! They arise in English, in many crates and processes, and are stored so. As with gettext, the English text is
//! therefore the key: `i18n/ru/causes.txt` gives each its translation, and what stood in its holes is translated in turn.

use std::cmp::Reverse;
use std::sync::LazyLock;

use super::i18n::Language;

const HOLE: &str = "{}";
const DEEPEST: usize = 8;

struct Phrase {
    /// The English text around its holes.
    parts: Vec<String>,
    /// Its holes come in the same order.
    translation: String,
}

/// The more telling of two that match comes first.
static RUSSIAN: LazyLock<Vec<Phrase>> = LazyLock::new(|| {
    let lines = include_str!("../../i18n/ru/causes.txt").lines().filter_map(|line| line.split_once(" => "));
    let phrase = |(english, russian): (&str, &str)| Phrase {
        parts: english.replace("\\n", "\n").split(HOLE).map(str::to_owned).collect(),
        translation: russian.replace("\\n", "\n"),
    };
    let mut phrases = Vec::from_iter(lines.map(phrase));
    phrases.sort_by_key(|phrase| Reverse(phrase.parts.concat().len()));
    phrases
});

/// What has no translation, such as a path or another program's words, stays as it is.
pub(crate) fn translated(message: &str) -> String {
    match Language::current() {
        Language::English => message.to_owned(),
        Language::Russian => translate(message, DEEPEST),
    }
}

fn translate(text: &str, depth: usize) -> String {
    let Some(depth) = depth.checked_sub(1) else { return text.to_owned() };
    if let Some((phrase, holes)) = RUSSIAN.iter().find_map(|phrase| Some((phrase, phrase.holes_in(text)?))) {
        let holes = holes.into_iter().map(|hole| translate(hole, depth)).chain([String::new()]);
        return phrase
            .translation
            .split(HOLE)
            .zip(holes)
            .map(|(part, hole)| format!("{part}{hole}"))
            .collect();
    }
    // Several messages may have been joined, and one may follow the name of its file.
    match (text.split_once(": "), text.split_once(". ")) {
        (Some((name, rest)), sentence) if sentence.is_none_or(|(first, _)| first.len() > name.len()) => {
            format!("{}: {}", translate(name, depth), translate(rest, depth))
        }
        (_, Some((first, rest))) => {
            format!("{} {}", translate(&text[..=first.len()], depth), translate(rest, depth))
        }
        _ => text.to_owned(),
    }
}

impl Phrase {
    fn holes_in<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let (first, others) = self.parts.split_first()?;
        let rest = text.strip_prefix(first.as_str())?;
        let Some((last, between)) = others.split_last() else { return rest.is_empty().then(Vec::new) };
        let (mut rest, mut holes) = (rest.strip_suffix(last.as_str())?, Vec::new());
        for part in between {
            let hole;
            (hole, rest) = rest.split_once(part.as_str())?;
            holes.push(hole);
        }
        holes.push(rest);
        // A name at the very start is no reason to swallow the sentences before it.
        (!first.is_empty() || !holes[0].contains(". ") || others[0].starts_with('\n')).then_some(holes)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use regex::Regex;

    use super::*;

    #[test]
    fn a_cause_within_a_cause_is_translated_and_names_are_left() {
        let cause = "/a b/x.pdf cannot be attached: No such file or directory (os error 2). Check the path.";
        assert_eq!(
            translate(cause, DEEPEST),
            "Не удаётся прикрепить /a b/x.pdf: нет такого файла или папки. Проверьте путь."
        );
        assert_eq!(translate("Some server's words. And more.", DEEPEST), "Some server's words. And more.");
    }

    #[test]
    fn every_translation_has_its_original_s_holes() {
        for Phrase { parts, translation } in &*RUSSIAN {
            assert_eq!(parts.len(), translation.split(HOLE).count(), "{translation}");
        }
    }

    fn sources(path: &Path) -> String {
        match fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
            Err(_) => fs::read_to_string(path)
                .unwrap_or_default()
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .to_owned(),
        }
    }

    #[test]
    fn every_error_that_the_window_can_show_has_a_translation() {
        let folders = "catalog/src/error.rs runtime/engine/src/protocol.rs runtime/engine/src/convert servers/documents/src/error.rs \
            servers/workspace/src/journal/mod.rs runtime/src/acp runtime/src/agents.rs runtime/src/attachments.rs runtime/src/chats \
            runtime/src/mcp runtime/src/model runtime/src/projects.rs runtime/src/servers runtime/src/settings runtime/src/storage.rs \
            runtime/src/notes.rs runtime/src/skills runtime/src/web \
            runtime/src/store runtime/src/turn/submit.rs runtime/src/workspace_root.rs runtime/src/serve/mod.rs";
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let code = String::from_iter(folders.split_whitespace().map(|folder| sources(&root.join(folder))));
        let literal = Regex::new(
            r#"(?s)(?:#\[error|\.because|ConnectionError::new)\(\s*(?:format!\(\s*)?"((?:[^"\\]|\\.)*)""#,
        )
        .unwrap();
        let (continuation, hole) = (Regex::new(r"\\\n\s*").unwrap(), Regex::new(r"\{[^{}]*\}").unwrap());
        let messages = literal.captures_iter(&code).map(|found| {
            hole.replace_all(&continuation.replace_all(&found[1], ""), HOLE).replace("\\n", "\n")
        });
        let messages = Vec::from_iter(
            messages.filter(|message| message.split(' ').filter(|word| !word.contains(HOLE)).count() > 2),
        );
        let lacks = |message: &&String| RUSSIAN.iter().all(|phrase| phrase.parts.join(HOLE) != **message);
        assert!(messages.len() > 100);
        assert_eq!(Vec::from_iter(messages.iter().filter(lacks)), [""; 0]);
    }
}
