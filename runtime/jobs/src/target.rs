//! Where a result goes: to the chat alone, or to a file too.

use std::sync::LazyLock;

use levpro_documents::Cell;
use levpro_documents::write::is_writable;
use levpro_prompts::hints;
use levpro_prompts::lead::{Choice, Form, Relation, Saving};
use levpro_search::listing::{extension, split_path, title};
use regex::Regex;

use crate::changes::{self, Change, Content, FreePaths, safe_name};
use crate::context::{Context, Stop, weigh};
use crate::markdown::{self, code};
use crate::words::{Words, is_ideograph};
use crate::{Operation, Reuse, Scene, VERY_SURE, subject, text};

const MAX_FOLDER_TOKENS: u32 = 20;
const MAX_WORDS_OF_A_NAME: usize = 5;
/// A format that the message spells out is meant, unless the model rules that out, as for "the PDF folder".
const MIN_SHARE_OF_SPELLED: f32 = 0.05;
/// To a model, any letter sounds like a file, and so does any mention of one.
const MIN_SHARE_OF_UNSAVED: f32 = 0.2;
const QUOTES: [char; 8] = ['"', '\'', '`', '«', '»', '“', '„', '‘'];

static EXTENSION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)[\w)]\.(xlsx|csv|docx|pdf|txt|md|png|eml|json)(?-u:\b)").ok());

/// For each name in the message that no file has: the ways to read it, which differ in where it begins.
pub(crate) fn unknown_names(scene: &Scene) -> Vec<Vec<String>> {
    let (mut names, mut start) = (Vec::new(), 0);
    for found in EXTENSION.iter().flat_map(|pattern| pattern.find_iter(&scene.message)) {
        let before = &scene.message[start..found.end()];
        start = found.end();
        let is_it = |path: &String| before.to_lowercase().ends_with(&split_path(path).1.to_lowercase());
        if !scene.named.iter().any(is_it) {
            names.push(readings(
                before,
                scene.message[start..].starts_with(|c| QUOTES.contains(&c) || c == '”'),
            ));
        }
    }
    names
}

/// The ends of `text`, the shortest first.
fn readings(text: &str, is_quoted: bool) -> Vec<String> {
    if is_quoted && let Some((_, name)) = text.rsplit_once(QUOTES) {
        return vec![name.to_owned()];
    }
    let clause = text.rsplit([',', ':', ';', '\n', '，', '：']).next().unwrap_or(text);
    let begins_word = |&(at, letter): &(usize, char)| {
        let before = clause[..at].chars().next_back();
        !letter.is_whitespace() && before.is_none_or(|before| before.is_whitespace() || is_ideograph(before))
    };
    let starts = clause.char_indices().rev().filter(begins_word).filter(|(_, letter)| *letter != '.');
    let limit = if clause.contains(is_ideograph) { 2 * MAX_WORDS_OF_A_NAME } else { MAX_WORDS_OF_A_NAME };
    let ends = starts.take(limit).map(|(at, _)| clause[at..].trim_start_matches(QUOTES));
    // "Minutes of May.txt" is a name, and "them in May.txt" is none.
    let is_a_name = |end: &&str| {
        let before = end.rsplit_once(' ').map_or("", |(before, _)| before);
        !end.starts_with(char::is_lowercase)
            || before.split_whitespace().all(|word| !Words::of(word).is_empty())
    };
    ends.filter(is_a_name).map(str::to_owned).collect()
}

/// Whether the message's last name that no file has is for a new file, and not that of a file to read.
pub(crate) async fn is_new_name(cx: &mut Context<'_>) -> Result<bool, Stop> {
    let readings = unknown_names(cx.scene).pop().unwrap_or_default();
    Ok(cx.choose(Choice::new_name(&hints::request(&cx.scene.message), &readings)).await?.is_some())
}

pub(crate) async fn saving(cx: &mut Context<'_>) -> Result<Saving, Stop> {
    // A source called minutes.pdf would be taken for the format of the result.
    let names = cx.scene.named.iter().map(|path| split_path(path).1);
    let message = names.fold(cx.scene.message.clone(), |message, name| message.replace(name, title(name)));
    // So would "the bank csv".
    let spoken =
        cx.job.tables.iter().flat_map(|path| title(path).split(' ').map(move |word| (word, extension(path))));
    let message =
        spoken.fold(message, |message, (word, format)| message.replace(&format!("{word} {format}"), word));
    let mut choice = Choice::saving(&message);
    // To a model, any summary or list is a "text".
    choice.options.retain(|(_, saving)| *saving != Saving::As("txt") || names_format(cx.scene, "txt"));
    let shares = weigh(cx.host, choice, Reuse::Discard).await?;
    let is_spelled = |format: &str| {
        message.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(format))
    };
    let spelled = shares.iter().find(|(saving, share)| {
        matches!(saving, Saving::As(format) if is_spelled(format)) && *share > MIN_SHARE_OF_SPELLED
    });
    if let Some((saving, _)) = spelled {
        return Ok(*saving);
    }
    let best_file = shares.iter().map(|(saving, _)| *saving).find(|saving| *saving != Saving::Chat);
    // The formats share the chance that a file is wanted.
    let is_vague = cx.job.operation == Operation::Draft || best_file == Some(Saving::File);
    let least = if is_vague { MIN_SHARE_OF_UNSAVED } else { crate::SURE };
    let stays = shares.iter().any(|(saving, share)| *saving == Saving::Chat && *share > least);
    Ok(best_file.filter(|_| !stays).unwrap_or(Saving::Chat))
}

pub(crate) async fn wants_a_sheet(cx: &mut Context<'_>) -> Result<bool, Stop> {
    let shares = weigh(cx.host, Choice::saving(&cx.scene.message), Reuse::Discard).await?;
    Ok(matches!(shares[0], (Saving::As("xlsx" | "csv"), share) if share > VERY_SURE))
}

/// The last name in the message that no file has, as the user meant it.
pub(crate) async fn new_name(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let names = unknown_names(cx.scene).into_iter().skip(cx.misspelt_names);
    let Some(readings) = names.last().filter(|readings| !readings.is_empty()) else { return Ok(None) };
    let chosen =
        cx.choose(Choice::new_name(&hints::request(&cx.scene.message), &readings).without_none()).await?;
    let name = &readings[chosen.unwrap_or(0)];
    let path = Vec::from_iter(name.split('/').map(safe_name).filter(|part| !part.is_empty())).join("/");
    Ok(Some(if path.contains('/') { path } else { subject::named_destination(cx) + &path }))
}

/// The name of the folder that the request gives its results.
pub(crate) async fn new_folder(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let reply = cx.fill(&Form::new_folder(&cx.request()), MAX_FOLDER_TOKENS, Reuse::Discard).await?;
    let named = text::quotation(&cx.job.requests.join(" "), &reply).map(|name| safe_name(&name));
    Ok(named.filter(|name| !name.is_empty()))
}

/// The file that the result is to be saved as, if any. Without a name it is called `stem`, and without a format `usual`.
pub(crate) async fn find(cx: &mut Context<'_>, stem: &str, usual: &str) -> Result<Option<String>, Stop> {
    if !cx.scene.may_change {
        return Ok(None);
    }
    if let Some(path) = new_name(cx).await? {
        return Ok(Some(path));
    }
    let saving = saving(cx).await?;
    let earlier = cx.corrected().and_then(|job| job.outputs.first()).map(|output| output.path.as_str());
    // A file that the message names, and that was not read, can only be meant for the result.
    let is_spelled_out = |path: &&String| cx.scene.message.contains(split_path(path).1);
    let is_alike = |path: &&String| subject::is_table(path) == (usual == "xlsx");
    let mut named = cx.scene.named.iter().filter(is_spelled_out).filter(is_alike);
    let unread = named.find(|path| !cx.job.files().any(|own| own == *path));
    // A translation into another language may be wanted as well, so it does not take the first one's place.
    let is_beside = cx.job.operation == Operation::Translate
        && cx.corrected().is_some_and(|job| job.stem.as_deref() != Some(stem));
    Ok(match (saving, earlier, unread) {
        (Saving::Chat | Saving::File, Some(path), _) if is_beside => {
            Some(format!("{stem}.{}", extension(path)))
        }
        (Saving::As(format), Some(_), _) if is_beside => Some(format!("{stem}.{format}")),
        (Saving::As(format), Some(path), _)
            if format != extension(path) && names_format(cx.scene, format) =>
        {
            Some(format!("{}{format}", path.strip_suffix(extension(path)).unwrap_or(path)))
        }
        (_, Some(path), _) => Some(path.to_owned()),
        (Saving::Chat, ..) if cx.relation != Relation::Save => None,
        (_, None, Some(path)) => Some(path.clone()),
        (Saving::As(format), ..) => Some(format!("{stem}.{format}")),
        (Saving::Chat | Saving::File, ..) => Some(format!("{stem}.{usual}")),
    })
}

/// A correction such as "sort the table" would otherwise turn a CSV file into a workbook.
fn names_format(scene: &Scene, format: &str) -> bool {
    let words: &[&str] = match format {
        "xlsx" => &["xls", "excel", "ксел"],
        "txt" => &["txt", "text", "текст"],
        _ => return true,
    };
    words.iter().any(|word| scene.message.to_lowercase().contains(word))
}

/// Writes one file, and says so. A file that is there already is never replaced: the new one gets a number.
pub(crate) async fn save(cx: &mut Context<'_>, wanted: &str, content: Content) -> Result<(), Stop> {
    let path = FreePaths::default().take(cx, wanted);
    changes::apply(cx, vec![Change::Write { path: path.clone(), content }]).await?;
    cx.report(t!(cx.language, "wrote", path = code(&path)));
    if path != wanted {
        cx.note(t!(cx.language, "name-taken", path = code(wanted)));
    }
    Ok(())
}

/// Rows as the file at `path` holds them. The first is the header.
pub(crate) fn rows_for(path: &str, rows: Vec<Vec<Cell>>) -> Content {
    match &*extension(path).to_lowercase() {
        _ if is_writable(path) => Content::Rows(rows),
        "csv" => Content::Text(as_csv(&rows)),
        _ => Content::Text(markdown::table(&rows) + "\n"),
    }
}

fn as_csv(rows: &[Vec<Cell>]) -> String {
    // A spreadsheet would run such a cell as a formula.
    let field = |cell: &Cell| match cell {
        Cell::Text(text) if text.starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        _ => cell.to_string(),
    };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(field)).expect("memory takes any record");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes any record")).into_owned()
}

/// Gives a text as the result, and saves it too if the message asks for that.
pub(crate) async fn deliver(cx: &mut Context<'_>, text: String, stem: &str, usual: &str) -> Result<(), Stop> {
    cx.report(text.clone());
    keep(cx, text, stem, usual).await
}

/// The same for a text that the user has read already.
pub(crate) async fn keep(cx: &mut Context<'_>, text: String, stem: &str, usual: &str) -> Result<(), Stop> {
    (cx.job.text, cx.job.stem) = (Some(text.clone()), Some(stem.to_owned()));
    match find(cx, stem, usual).await? {
        Some(path) => save(cx, &path, Content::Text(text + "\n")).await,
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_begin_at_any_of_its_last_words_unless_it_is_quoted() {
        assert_eq!(
            readings("add it up, save as Fees 2031.xlsx", false)[..2],
            ["2031.xlsx", "Fees 2031.xlsx"]
        );
        assert_eq!(readings("list the fees in all.csv", false), ["all.csv"]);
        assert_eq!(readings("save as \"a, b.csv", true), ["a, b.csv"]);
        assert!(readings("保存为汇总.xlsx", false).contains(&"汇总.xlsx".to_owned()));
    }

    #[test]
    fn a_cell_that_looks_like_a_formula_stays_text_in_a_csv_file() {
        assert_eq!(
            as_csv(&[vec![Cell::from_text("=1+1"), Cell::Number(-2.0), Cell::from_text("a,b")]]),
            "'=1+1,-2,\"a,b\"\n"
        );
    }
}
