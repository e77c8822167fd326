//! A server's questions and its sign-in page, in a terminal.

use std::collections::BTreeMap;

use levpro_runtime::{Answer, Field, FieldKind, Question, QuestionKind};

use super::terminal::{self, note, reveal};

pub(super) async fn answer(question: &Question) -> Answer {
    note(reveal(&format!("\n{} asks: {}", question.server, question.message)));
    if !terminal::can_ask() {
        note("note: There is no terminal to answer on.");
        return Answer::Cancel;
    }
    let prompt = match &question.kind {
        QuestionKind::Form(_) => "Answer it? [y/N]".to_owned(),
        QuestionKind::Link(url) => format!("{}\nOpen it? [y/N]", reveal(url)),
    };
    if !matches!(terminal::ask(&prompt).await.as_str(), "y" | "yes") {
        return Answer::Decline;
    }
    let mut texts = BTreeMap::new();
    match &question.kind {
        QuestionKind::Link(url) => open_page(url),
        QuestionKind::Form(fields) => {
            for field in fields {
                let Some(text) = fill_in(field).await else { return Answer::Cancel };
                texts.insert(field.name.clone(), text);
            }
        }
    }
    Answer::Accept(texts)
}

/// Asks until the text is valid. `None` if the input ends.
async fn fill_in(field: &Field) -> Option<String> {
    let options = match &field.kind {
        FieldKind::OneOf(options) | FieldKind::AnyOf(options) => &options[..],
        _ => &[],
    };
    let takes_many = matches!(field.kind, FieldKind::AnyOf(_));
    note(reveal(&format!("{}  {}", field.title, field.description)).trim_end());
    options.iter().zip(1..).for_each(|((_, label), number)| note(reveal(&format!("  {number}. {label}"))));
    let hint = match field.kind {
        FieldKind::Toggle => "yes or no",
        FieldKind::OneOf(_) => "its number",
        FieldKind::AnyOf(_) => "numbers, with commas",
        _ if field.required => "required",
        _ => "optional",
    };
    let default = if field.default.is_empty() {
        String::new()
    } else {
        format!(" [{}]", field.default.replace('\n', ", "))
    };
    let numbered = |typed: &str| {
        let option =
            typed.trim().parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
        option.map_or(typed.trim(), |(value, _)| value).to_owned()
    };
    loop {
        let text = match terminal::ask_for_text(&reveal(&format!("  ({hint}){default}:")), false).await? {
            typed if typed.is_empty() => field.default.clone(),
            typed if takes_many => typed.split(',').map(numbered).collect::<Vec<_>>().join("\n"),
            typed => numbered(&typed),
        };
        match field.read(&text) {
            Ok(_) => return Some(text),
            Err(error) => note(format!("  {error}")),
        }
    }
}

/// A script gets no browser unless it names one in BROWSER.
pub(super) fn open_page(url: &str) {
    let opened = match std::env::var("BROWSER").ok().filter(|browser| !browser.is_empty()) {
        Some(browser) => open::with_detached(url, browser),
        None if terminal::can_ask() => open::that_detached(url),
        None => Ok(()),
    };
    if let Err(error) = opened {
        note(format!("note: No browser could be started ({error}). Open the address yourself."));
    }
}
