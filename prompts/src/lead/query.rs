//! The SQL in which a led model asks a table. The grammar admits only the table's own names.

use super::steps::one_of;
use super::{Form, Primer};
use crate::grammar::{Grammar, JSON};

/// Every bare word that a query may hold. The last few serve as aliases.
const WORDS: &str = "\
    SELECT DISTINCT FROM WHERE GROUP ORDER BY HAVING LIMIT OFFSET ASC DESC AS AND OR NOT IN IS NULL LIKE BETWEEN EXISTS \
    CASE WHEN THEN ELSE END CAST INTEGER REAL UNION ALL \
    count sum avg min max abs round length lower substr instr replace coalesce \
    COUNT SUM AVG MIN MAX ABS ROUND t rowid total average month year n";
/// Without a column of dates, a model would take a limit such as 2000 for a year.
const DATE_WORDS: &str = "strftime julianday date";
const CHART: &str = r#"("BAR " | "LINE " | "PIE ")?"#;
/// A model may begin each on a line of its own.
const CLAUSES: &str =
    r#""FROM" | "JOIN" | "LEFT" | "INNER" | "WHERE" | "GROUP" | "HAVING" | "ORDER" | "LIMIT""#;
const CHARTS: [(&str, &str); 3] = [("BAR ", "bar"), ("LINE ", "line"), ("PIE ", "pie")];
/// "Bar", "line" and "pie" alone may be what the table is about.
const CHART_NAMES: [(&str, [&str; 4]); 3] = [
    ("bar", ["bar chart", "bar graph", "столбчат", "гистограмм"]),
    ("line", ["line chart", "line graph", "линейный график", "линейным график"]),
    ("pie", ["pie chart", "pie graph", "круговая", "круговую"]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum QueryKind {
    Any,
    /// The model may say that it takes a program.
    AnyOrProgram,
}

#[derive(Debug, PartialEq)]
pub struct Query<'a> {
    pub sql: &'a str,
    /// The kind, as the `chart` tool names it.
    pub chart: Option<&'static str>,
}

impl Form {
    /// `columns` are in quotes, as SQL writes them. [`Query::read`] reads the reply.
    pub fn query(
        instructions: &str,
        request: String,
        columns: &[String],
        has_dates: bool,
        kind: QueryKind,
    ) -> Self {
        let mut grammar = Grammar::new(&JSON);
        let words = format!("{WORDS} {}", if has_dates { DATE_WORDS } else { "" });
        let words = Vec::from_iter(words.split_whitespace().map(str::to_owned));
        grammar.define("word", &one_of(&words).unwrap_or_default());
        let others =
            [r#"[-+*/%=<>!|(),. 0-9] | "'" [^'\n]* "'""#.to_owned()].into_iter().chain(one_of(columns));
        grammar.define("other", &others.collect::<Vec<_>>().join(" | "));
        grammar.define("rest", r#"(word? other)* word? ";"?"#);
        let root = match kind {
            QueryKind::Any => format!(r#"{CHART} "SELECT " rest "\n"?"#),
            QueryKind::AnyOrProgram => format!(r#"({CHART} "SELECT " rest | "PYTHON") "\n"?"#),
        };
        Self {
            grammar: Some(grammar.finish(None, &root).gbnf),
            ..Self::new(Primer::QUERY, instructions, request)
        }
    }

    /// The reply is a query on several tables. A grammar of their names would cut across the model's aliases.
    pub fn join(instructions: &str, request: String) -> Self {
        let grammar =
            format!(r#"root ::= {CHART} "SELECT " [^;\n]+ ("\n" ({CLAUSES}) " " [^;\n]+)* ";"? "\n"?"#)
                + "\n";
        Self { grammar: Some(grammar), ..Self::new(Primer::JOIN, instructions, request) }
    }
}

impl<'a> Query<'a> {
    /// `None` if the job takes a program.
    pub fn read(reply: &'a str) -> Option<Self> {
        let chart = CHARTS.iter().find_map(|(prefix, kind)| Some((reply.strip_prefix(prefix)?, Some(*kind))));
        let (sql, chart) = chart.unwrap_or((reply, None));
        sql.starts_with("SELECT").then_some(Self { sql: sql.trim_end().trim_end_matches(';'), chart })
    }

    /// A model draws what its nearest example drew, so the one kind that the user names goes first.
    pub fn with_chart_named_in(mut self, message: &str) -> Self {
        let message = message.to_lowercase().replace('-', " ");
        let mut named =
            CHART_NAMES.iter().filter(|(_, names)| names.iter().any(|name| message.contains(name)));
        if let (Some((kind, _)), None, Some(chart)) = (named.next(), named.next(), &mut self.chart) {
            *chart = kind;
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Message;

    #[test]
    fn the_kind_of_chart_that_the_user_names_overrules_the_models() {
        let kind = |reply, message| Query::read(reply).unwrap().with_chart_named_in(message).chart;
        assert_eq!(kind("PIE SELECT 1", "A Bar-chart of pie sales"), Some("bar"));
        assert_eq!(kind("BAR SELECT 1", "Нарисуй круговую диаграмму"), Some("pie"));
        assert_eq!(kind("LINE SELECT 1", "A line chart, not a bar chart"), Some("line"));
        assert_eq!(kind("SELECT 1", "How many pie charts were ordered?"), None);
    }

    #[test]
    fn the_worked_examples_use_only_words_that_the_grammar_has() {
        let replies = Primer::QUERY.examples().into_iter().filter_map(|example| match example {
            Message::Assistant { text, .. } => Some(Query::read(&text)?.sql.to_owned()),
            _ => None,
        });
        let unquoted: Vec<String> =
            replies.map(|sql| sql.split(['"', '\'']).step_by(2).collect::<Vec<_>>().join(" ")).collect();
        assert!(unquoted.len() > 5);
        for word in unquoted
            .iter()
            .flat_map(|sql| sql.split(|c: char| !c.is_alphabetic()))
            .filter(|word| !word.is_empty())
        {
            assert!(
                WORDS.split_whitespace().chain(DATE_WORDS.split(' ')).any(|known| known == word),
                "{word}"
            );
        }
    }
}
