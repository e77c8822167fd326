//! A condition on what documents mention, as in "only the ones for diesel". The host finds the word itself.

use levpro_documents::Cell;
use levpro_documents::table::{Column, ColumnType, Table, find};
use levpro_prompts::lead::{Choice, Plan, Revision, is_request_word};

use crate::context::{Context, Stop, weigh};
use crate::words::Words;
use crate::{Reuse, SURE, VERY_SURE, subject, text};

const MAX_WORDS_OF_A_VALUE: usize = 4;

/// Adds the message's word that picks out some of the documents, if it has one that names no field.
pub(super) async fn settle(cx: &mut Context<'_>, plan: &Plan) -> Result<(), Stop> {
    let names = plan.fields.iter().map(|field| &field.name).chain(&plan.kinds).chain(&cx.job.tables);
    let taken = Words::of(&format!(
        "{} {}",
        Vec::from_iter(names.cloned()).join(" "),
        subject::common_folder(&cx.job.documents)
    ));
    let mut words =
        Vec::from_iter(cx.scene.message.split(|letter: char| !letter.is_alphabetic()).map(str::to_owned));
    words.retain(|word| {
        // Only some documents spell their month out.
        let is_month = !find::days(&format!("13 {word} 2031")).is_empty();
        !Words::of(word).is_empty()
            && !is_request_word(word)
            && !is_month
            && !taken.shares_any(&Words::of(word))
    });
    let openings = Vec::from_iter(cx.job.documents.iter().filter_map(|path| cx.host.opening(path)));
    // A word of a heading says what they all are. In a first message, so may any word that is no label's value.
    let headings = Words::of(&Vec::from_iter(openings.iter().map(|text| text::heading(text))).join(" "));
    let values =
        openings.iter().flat_map(|text| text.lines()).filter_map(|line| Some(line.split_once(':')?.1));
    let values = values.filter(|value| value.split_whitespace().count() <= MAX_WORDS_OF_A_VALUE);
    let values = Words::of(&Vec::from_iter(values).join(" "));
    words.retain(|word| {
        !headings.shares_any(&Words::of(word))
            && (cx.previous.is_some() || values.shares_any(&Words::of(word)))
    });
    let found = mentions(cx, &words).await;
    let is_in_some = |found: &Vec<bool>| found.contains(&true) && found.contains(&false);
    let words = Vec::from_iter(
        words.into_iter().zip(found).filter(|(_, found)| is_in_some(found)).map(|(word, _)| word),
    );
    let choice = Choice::condition(&cx.request(), &words);
    // A model seldom says that there is no such word, and a wrong one would drop rows that are all wanted.
    let least = if cx.revision == Some(Revision::Rows) { SURE } else { VERY_SURE };
    if let (Some(chosen), share) = weigh(cx.host, choice, Reuse::Discard).await?[0]
        && share > least
        && !cx.job.keywords.contains(&words[chosen])
    {
        cx.job.keywords.push(words[chosen].clone());
    }
    Ok(())
}

/// Adds a column of yes and no for each keyword, unless a column of text has it for the same documents.
pub(super) async fn mark(cx: &mut Context<'_>, table: &mut Table, file_column: &str) {
    let keywords = cx.job.keywords.clone();
    for (keyword, found) in keywords.iter().zip(mentions(cx, &keywords).await) {
        let word = Words::of(keyword);
        let holds = |column: &Column| {
            let cells =
                column.cells.iter().map(|cell| Words::of(cell.text().unwrap_or_default()).has_all(&word));
            column.name != file_column && cells.eq(found.iter().copied())
        };
        if found.len() == table.row_count() && !table.columns.iter().any(holds) {
            let cells = found.iter().map(|found| Cell::from_text(if *found { "yes" } else { "no" }));
            let name = t!(cx.language, "column-mentions", word = keyword.as_str());
            table.push(Column::of_type(name, ColumnType::Text, cells.collect()));
        }
    }
}

/// Removes the columns that the query has no use for, which would clutter the user's sheet. Returns whether it had any.
pub(super) fn drop_unused(cx: &mut Context, table: &mut Table, sql: &str) -> bool {
    let (language, before) = (cx.language, table.columns.len());
    let name = |keyword: &String| t!(language, "column-mentions", word = keyword.as_str());
    for keyword in cx.job.keywords.extract_if(.., |keyword| !sql.contains(&name(keyword))) {
        table.columns.retain(|column| column.name != name(&keyword));
    }
    table.columns.len() < before
}

/// For each word, whether each of the job's documents has it.
async fn mentions(cx: &mut Context<'_>, words: &[String]) -> Vec<Vec<bool>> {
    let mut found = vec![Vec::new(); words.len()];
    if words.is_empty() {
        return found;
    }
    for path in &cx.job.documents {
        let own = Words::of(&text::without_addresses(&cx.host.read(path).await.unwrap_or_default()));
        for (found, word) in found.iter_mut().zip(words) {
            found.push(own.has_all(&Words::of(word)));
        }
    }
    found
}
