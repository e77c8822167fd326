//! A chat's title, from its first message. Asking the model for one would cost seconds on a CPU.

use crate::UserMessage;

const MAX_CHARS: usize = 40;
/// What people open a request with, and what says nothing of it.
const COURTESIES: [&str; 20] = [
    "hi",
    "hello",
    "hey",
    "please",
    "can you",
    "could you",
    "would you",
    "i want you to",
    "i need you to",
    "help me",
    "привет",
    "здравствуй",
    "здравствуйте",
    "пожалуйста",
    "можешь",
    "можете",
    "ты можешь",
    "помоги",
    "помогите",
    "мне",
];

pub(super) fn of(message: &UserMessage) -> String {
    let attached = message.attachments.first().map(|attachment| attachment.name.as_str());
    shortened(
        Some(message.text.as_str()).filter(|text| !text.trim().is_empty()).or(attached).unwrap_or_default(),
    )
}

fn shortened(text: &str) -> String {
    let line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let words = line
        .split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty());
    let all = Vec::from_iter(
        words
            .take(MAX_CHARS)
            .map(|word| word.strip_prefix('@').filter(|path| !path.is_empty()).unwrap_or(word)),
    );
    let mut words = &all[..];
    while let Some(rest) = after_courtesy(words) {
        words = rest;
    }
    let ends_sentence = |word: &&str| word.ends_with(['.', '?', '!']) && word.chars().count() > 3;
    let sentence = &words[..words.iter().position(ends_sentence).map_or(words.len(), |last| last + 1)];
    let mut title = sentence.join(" ").trim_end_matches(['.', ':']).to_owned();
    if let Some((end, _)) = title.char_indices().nth(MAX_CHARS) {
        let end = title[..end].rfind(' ').unwrap_or(end);
        title = format!("{}…", title[..end].trim_end_matches([',', ';', ':']));
    }
    if words.len() < all.len() {
        title = title.chars().take(1).flat_map(char::to_uppercase).chain(title.chars().skip(1)).collect();
    }
    if title.is_empty() { all.join(" ") } else { title }
}

/// Unless that would leave too little to go by.
fn after_courtesy<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    COURTESIES.iter().find_map(|courtesy| {
        let (opening, rest) = words.split_at_checked(courtesy.split(' ').count())?;
        let is_it = opening.join(" ").to_lowercase().trim_end_matches([',', '!', '.']) == *courtesy;
        (is_it && rest.len() >= 2).then_some(rest)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_title_is_the_start_of_the_request_itself() {
        for (message, title) in [
            ("Hi! Could you please total @sales.csv by month? I need it today.", "Total sales.csv by month?"),
            (
                "Пожалуйста, собери все договоры за прошлый год в одну папку",
                "Собери все договоры за прошлый год в…",
            ),
            ("\n Hello there", "Hello there"),
            ("Ask Mr. Lee.", "Ask Mr. Lee"),
            ("...", "..."),
        ] {
            assert_eq!(super::shortened(message), title);
        }
    }
}
