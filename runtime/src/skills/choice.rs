//! Picks a message's skill by words. Listing the skills to a model would cost a CPU half a minute.

use std::collections::HashSet;
use std::sync::LazyLock;

use levpro_search::words::{Query, stems};

use crate::{Error, ErrorKind, Skill};

/// What is wanted stands near the start, and pasted text after it would only mislead.
const MOST_WORDS: usize = 24;
/// Of the message's words, the share that a description must have.
const LEAST_SHARE: f32 = 0.25;
/// Any request and any description may have these.
const EMPTY_WORDS: &str = "\
    use user skill ask want need help make create write new get give tell show file folder text task work like any \
    используй пользователь навык просит нужно помоги сделай создай напиши файл папка текст задача";

/// The one that the message names with a slash, or else the one whose description it fits best.
pub(crate) fn choose<'a>(skills: &'a [Skill], message: &str) -> Result<Option<&'a Skill>, Error> {
    let named =
        message.split_whitespace().next().and_then(|word| word.strip_prefix('/')).map(str::to_lowercase);
    let Some(name) = named.filter(|name| skills.iter().any(|skill| skill.name == *name)) else {
        return Ok(fitting(skills, message));
    };
    skills.iter().find(|skill| skill.name == name && skill.can_be_named()).map(Some).ok_or_else(|| {
        ErrorKind::BadRequest
            .because(format!("The skill {name} is switched off. Run `levpro skills enable {name}`."))
    })
}

fn fitting<'a>(skills: &'a [Skill], message: &str) -> Option<&'a Skill> {
    static EMPTY: LazyLock<HashSet<String>> = LazyLock::new(|| stems(EMPTY_WORDS).collect());
    let telling = |text: &str| HashSet::<String>::from_iter(stems(text).filter(|stem| !EMPTY.contains(stem)));
    let candidates = skills.iter().filter(|skill| skill.is_on && !skill.is_named_only);
    let texts =
        Vec::from_iter(candidates.map(|skill| (skill, format!("{} {}", skill.name, skill.description))));
    let request = Vec::from_iter(message.split_whitespace().take(MOST_WORDS)).join(" ");
    let (words, query) =
        (telling(&request), Query::among(&request, texts.iter().map(|(_, text)| text.as_str())));
    let fits = |(skill, text): &&(&Skill, String)| {
        let (shared, name) = (telling(text).intersection(&words).count(), telling(&skill.name));
        let has_whole_name = !name.is_empty() && name.is_subset(&words);
        shared >= 2 && (has_whole_name || shared as f32 >= LEAST_SHARE * words.len() as f32)
            || has_whole_name && words.len() <= 3
    };
    // Of equals, the last is taken.
    let best = texts
        .iter()
        .rev()
        .filter(fits)
        .max_by(|one, other| query.coverage(&one.1).total_cmp(&query.coverage(&other.1)));
    best.map(|(skill, _)| *skill)
}
