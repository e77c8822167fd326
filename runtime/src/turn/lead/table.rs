//! Jobs on one table: the model writes SQL, and the host states the result, which a model would miscopy.

use std::collections::HashSet;

use levpro_documents::table::{Report, column_names};
use levpro_prompts::hints;
use levpro_prompts::lead::{Form, Intent, Query};
use serde_json::{Value, json};

use super::{Lead, unfinished};
use crate::folder::{Kind, extension, split_path};
use crate::turn::report::{Language, code};
use crate::turn::tools::DOCUMENTS;
use crate::{CallResult, CallStatus, EndReason, Error};

const MAX_TOKENS: u32 = 200;
const ATTEMPTS: usize = 2;
/// Nobody wants a longer list of numbers with no labels.
const MAX_BARE_NUMBERS: usize = 12;
const WHOLE_TABLE: &str = "SELECT * FROM t";

impl Lead<'_, '_> {
    /// The one table that the message is about, if SQL may be used on it.
    pub(super) fn table(&self) -> Option<String> {
        if !self.cx.may_use(DOCUMENTS) {
            return None;
        }
        match &self.folder.mentions.files[..] {
            [only] => (Kind::of(only) == Kind::Table).then(|| only.clone()),
            [] if self.is_about_a_table() => self.subject(|path| Kind::of(path) == Kind::Table).pop(),
            [] if self.folder.best_passage().is_none() => self.table_of_last_turn(),
            _ => None,
        }
    }

    /// Whether a query is the first thing to try, if the message is about a table.
    pub(super) fn suits_sql(&self, may_be_calculation: bool) -> bool {
        let names_a_file = !self.folder.mentions.files.is_empty();
        let suits = match self.intent {
            Intent::Calculate => true,
            Intent::Lookup => names_a_file,
            // A question on all the rows sounds like a request for a summary.
            Intent::Summary => {
                self.is_about_a_table()
                    && (may_be_calculation || (!names_a_file && self.cx.message.contains('?')))
            }
            _ => false,
        };
        suits && !self.asks_for_code()
    }

    fn asks_for_code(&self) -> bool {
        let message = self.cx.message.to_lowercase();
        message
            .split(|letter: char| !letter.is_alphabetic())
            .any(|word| ["python", "pandas", "matplotlib"].contains(&word))
    }

    /// A new picture that the message names.
    pub(super) fn chart_file(&self) -> Option<String> {
        self.folder.mentions.unknown.iter().find(|name| extension(name).eq_ignore_ascii_case("png")).cloned()
    }

    fn table_of_last_turn(&self) -> Option<String> {
        let call = self
            .cx
            .earlier
            .last()?
            .calls()
            .find(|call| call.server == DOCUMENTS && call.tool == "query_table")?;
        call.arguments["path"].as_str().map(str::to_owned)
    }

    /// Answers, draws, or saves as `target`. `None` if SQL did not do it, so that another way is tried.
    pub(super) async fn query_table(
        &mut self,
        path: &str,
        target: Option<&str>,
    ) -> Result<Option<EndReason>, Error> {
        let about =
            format!("{} {}", self.cx.message, self.cx.earlier.last().map_or("", |turn| &turn.message.text));
        let schema =
            self.call(DOCUMENTS, "query_table", json!({ "path": path, "about": about.trim_end() })).await?;
        if schema.status != CallStatus::Succeeded {
            return self.end_with(self.trouble(&schema)).map(Some);
        }
        self.context.clone_from(&schema.text);
        // A model would take the words and digits of the file's name for a condition.
        let request = self.request_for(&self.cx.message.replace(path, "t").replace(split_path(path).1, "t"));
        let mut form =
            Form::query(self.instructions(), request, &column_names(&schema.text), target.is_none());
        let (mut result, mut tried) = (unfinished(), Vec::new());
        while tried.len() < ATTEMPTS {
            let Some(reply) = self.fill(&form, MAX_TOKENS).await?.filter(|reply| !tried.contains(reply))
            else {
                break;
            };
            let Some(query) = Query::read(&reply) else { return Ok(None) };
            let query = query.with_chart_named_in(&self.cx.message);
            let (tool, arguments) = call_for(&query, path, target);
            result = self.call(DOCUMENTS, tool, arguments).await?;
            let Some(doubt) = doubt(query.sql, tool, &result) else { break };
            form.retry(&reply, doubt);
            tried.push(reply);
        }
        match result.status {
            // A fact may be there under words that only a search finds.
            CallStatus::Succeeded
                if self.intent != Intent::Calculate && target.is_none() && is_empty(&result) =>
            {
                Ok(None)
            }
            CallStatus::Succeeded => {
                self.end_with(statement(&result, path, target, self.cx.language())).map(Some)
            }
            CallStatus::Failed if target.is_none() => Ok(None),
            _ => self.end_with(self.trouble(&result)).map(Some),
        }
    }
}

fn is_empty(result: &CallResult) -> bool {
    let report = Report::read(&result.text);
    report.rows_used == Some(0) || report.has_no_value()
}

/// Why the query should be written again, if it should.
fn doubt(sql: &str, tool: &str, result: &CallResult) -> Option<String> {
    match result.status {
        CallStatus::Failed => return Some(hints::try_again(&result.text)),
        CallStatus::Succeeded if is_empty(result) => return Some(hints::NO_ROWS.into()),
        CallStatus::Succeeded if tool == "query_table" => {}
        _ => return None,
    }
    let (sql, rows) = (sql.to_lowercase(), Report::read(&result.text).rows);
    let is_number = |row: &Vec<&str>| matches!(row[..], [only] if only.parse::<f64>().is_ok());
    // Asked who has the most, a model may seek the row with the most. Then the same name comes up again and again.
    if (sql.contains("max(") || sql.contains("min("))
        && rows.iter().collect::<HashSet<_>>().len() < rows.len()
    {
        Some(hints::REPEATED_ROWS.into())
    } else if rows.iter().filter(|row| is_number(row)).count() > MAX_BARE_NUMBERS {
        Some(hints::BARE_NUMBERS.into())
    } else {
        None
    }
}

fn call_for(query: &Query, path: &str, target: Option<&str>) -> (&'static str, Value) {
    let Query { sql, chart } = *query;
    match (target, chart) {
        (None, None) => ("query_table", json!({ "path": path, "sql": sql })),
        (None, Some(kind)) => ("chart", json!({ "path": path, "sql": sql, "kind": kind })),
        (Some(target), _) if extension(target).eq_ignore_ascii_case("png") => (
            "save_chart",
            json!({ "path": path, "sql": sql, "kind": chart.unwrap_or("bar"), "destination": target }),
        ),
        // A copy keeps the title and the totals, which a query leaves out.
        (Some(target), _) if sql == WHOLE_TABLE => {
            ("write_document", json!({ "path": target, "from": path }))
        }
        (Some(target), _) => ("write_document", json!({ "path": target, "from": path, "sql": sql })),
    }
}

fn statement(result: &CallResult, path: &str, target: Option<&str>, language: Language) -> String {
    let report = Report::read(&result.text);
    let body = match (target, &report.rows[..]) {
        (Some(target), _) => format!("{} {}.", language.pick("Wrote", "Записано в"), code(target)),
        _ if !result.images.is_empty() => language.pick("Here is the chart.", "Вот график.").to_owned(),
        _ if report.rows_used != Some(0) && report.rows.len() > 1 && report.has_no_value() => language
            .pick("The matching rows have no value for that.", "В подходящих строках нет такого значения.")
            .to_owned(),
        _ if is_empty(result) => language.pick("No row matches.", "Подходящих строк нет.").to_owned(),
        (_, [_, row]) if row.len() == 1 => format!("**{}**", literal(row[0])),
        (_, rows) => markdown_table(rows),
    };
    let used =
        report.rows_used.map(|used| format!(" ({}: {used})", language.pick("rows used", "учтено строк")));
    // The query is how a person sees that the wrong column was added.
    let source = format!(
        "{} {}{}: {}",
        language.pick("From", "По файлу"),
        code(path),
        used.unwrap_or_default(),
        code(report.sql)
    );
    [body, source]
        .into_iter()
        .chain(report.notes.iter().map(|note| literal(note)))
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn markdown_table(rows: &[Vec<&str>]) -> String {
    let line = |row: &Vec<&str>| {
        format!("| {} |", row.iter().map(|cell| literal(cell)).collect::<Vec<_>>().join(" | "))
    };
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.insert(1, format!("|{}", "---|".repeat(rows[0].len())));
    lines.join("\n")
}

/// A cell must not turn into a link or a picture. Long fractions are cut to what a person reads.
fn literal(text: &str) -> String {
    match (text.parse::<f64>(), text.split_once('.')) {
        (Ok(number), Some((_, fraction))) if fraction.len() > 4 && number.abs() >= 1.0 => {
            format!("{number:.4}").trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ => {
            text.chars().flat_map(|c| "\\`*_[<|".contains(c).then_some('\\').into_iter().chain([c])).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_stated_with_its_source_and_notes_and_cells_stay_text() {
        let stated = |text: &str| {
            statement(&CallResult::of(CallStatus::Succeeded, text), "a.csv", None, Language::of("hello"))
        };
        assert_eq!(
            stated("Query: q\nRows used: 3 of 9\nNote: Totals, left out: 10\n\navg(n)\n3.33333333"),
            "**3.3333**\n\nFrom `a.csv` (rows used: 3): `q`\n\nTotals, left out: 10"
        );
        assert!(
            stated("Query: q\nRows in the table: 9\n\na\tb\n[x](y)\t1|2").contains("| \\[x](y) | 1\\|2 |")
        );
        assert!(stated("Query: q\nRows used: 0 of 9\n\nsum(n)\n(no value)").starts_with("No row matches."));
    }
}
