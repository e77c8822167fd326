//! A query in its clauses, so that one of them can be changed and the rest kept.

use std::fmt;

use super::sql::{is_one_of, quoted, tokens};

const AGGREGATES: [&str; 6] = ["count", "sum", "avg", "total", "max", "min"];

/// Each clause is without its keyword, and empty if the query lacks it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub columns: Vec<String>,
    pub source: String,
    /// The parts of `WHERE` that `AND` joins.
    pub conditions: Vec<String>,
    pub groups: Vec<String>,
    pub having: String,
    pub order: String,
    pub limit: String,
}

impl Select {
    /// Every row and column of the table `t`.
    pub fn whole_table() -> Self {
        Self { columns: vec!["*".to_owned()], source: "t".to_owned(), ..Self::default() }
    }

    /// `None` for a compound query, and for one with no `FROM`.
    pub fn parse(sql: &str) -> Option<Self> {
        let keywords = ["select", "from", "where", "group", "having", "order", "limit", ";"];
        if outer_tokens(sql).any(|token| is_one_of(token.as_str(), &["union", "except", "intersect", "with"]))
        {
            return None;
        }
        let marks = Vec::from_iter(outer_tokens(sql).filter(|token| is_one_of(token.as_str(), &keywords)));
        let ends = marks.iter().skip(1).map(regex::Match::start).chain([sql.len()]);
        let mut select = Self::default();
        for (mark, end) in marks.iter().zip(ends) {
            let clause = sql[mark.end()..end].trim();
            let after_by = clause.get("by".len()..).unwrap_or_default().trim();
            match &*mark.as_str().to_lowercase() {
                "select" => select.columns = items(clause),
                "from" => select.source = clause.to_owned(),
                "where" => select.conditions = conjuncts(clause),
                "group" => select.groups = items(after_by),
                "having" => select.having = clause.to_owned(),
                "order" => select.order = after_by.to_owned(),
                "limit" => select.limit = clause.to_owned(),
                _ => {}
            }
        }
        (!select.columns.is_empty() && !select.source.is_empty()).then_some(select)
    }

    /// Whether its result has a row for each row that it picks, and no total or group.
    pub fn lists_rows(&self) -> bool {
        let is_distinct = self.columns.first().is_some_and(|first| has_word(first, &["distinct"]));
        self.groups.is_empty() && !is_distinct && !self.columns.iter().any(|column| is_aggregate(column))
    }

    /// Whether it adds or compares the values of different rows.
    pub fn adds_or_ranks(&self) -> bool {
        let adds = |column: &String| is_aggregate(column) && !has_word(column, &["count"]);
        !self.limit.is_empty() || self.columns.iter().chain([&self.order, &self.having]).any(adds)
    }

    /// Whether its result takes arithmetic or a query within it.
    pub fn calculates(&self) -> bool {
        self.columns.iter().chain([&self.order]).any(|text| {
            let words = Vec::from_iter(tokens(text).map(|token| token.as_str()));
            let is_operation = |three: &[&str]| is_one_of(three[1], &["+", "-", "*", "/"]) && three[2] != ")";
            words.windows(3).any(is_operation) || words.iter().any(|word| is_one_of(word, &["select"]))
        })
    }

    /// The same rows with these columns, in no order and with no limit or group.
    pub fn of_its_rows(&self, columns: Vec<String>) -> Self {
        Self { columns, source: self.source.clone(), conditions: self.conditions.clone(), ..Self::default() }
    }

    /// `None` unless it lists rows.
    pub fn with_column(&self, name: &str) -> Option<Self> {
        let columns = [&self.columns[..], &[quoted(name)]].concat();
        self.lists_rows().then(|| Self { columns, ..self.clone() })
    }
}

impl fmt::Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |part: &String| {
            if self.conditions.len() > 1 && has_word(part, &["or"]) {
                format!("({part})")
            } else {
                part.clone()
            }
        };
        let clauses = [
            (" FROM", self.source.clone()),
            (" WHERE", Vec::from_iter(self.conditions.iter().map(bound)).join(" AND ")),
            (" GROUP BY", self.groups.join(", ")),
            (" HAVING", self.having.clone()),
            (" ORDER BY", self.order.clone()),
            (" LIMIT", self.limit.clone()),
        ];
        write!(f, "SELECT {}", self.columns.join(", "))?;
        for (keyword, clause) in clauses.iter().filter(|(_, clause)| !clause.is_empty()) {
            write!(f, "{keyword} {clause}")?;
        }
        Ok(())
    }
}

/// Those outside any brackets and any `CASE`.
fn outer_tokens(sql: &str) -> impl Iterator<Item = regex::Match<'_>> {
    let mut depth = 0;
    tokens(sql).filter(move |token| {
        let was_outside = depth == 0;
        if is_one_of(token.as_str(), &["(", "case"]) {
            depth += 1;
        } else if is_one_of(token.as_str(), &[")", "end"]) {
            depth -= 1;
        }
        was_outside
    })
}

fn has_word(text: &str, words: &[&str]) -> bool {
    outer_tokens(text).any(|token| is_one_of(token.as_str(), words))
}

/// One within a subquery leaves the outer rows as they are.
fn is_aggregate(column: &str) -> bool {
    let words = tokens(column).map(|token| token.as_str()).take_while(|word| !is_one_of(word, &["select"]));
    Vec::from_iter(words).windows(2).any(|pair| is_one_of(pair[0], &AGGREGATES) && pair[1] == "(")
}

fn items(list: &str) -> Vec<String> {
    split_at(list, outer_tokens(list).filter(|token| token.as_str() == ","))
}

fn conjuncts(clause: &str) -> Vec<String> {
    if has_word(clause, &["or"]) {
        return vec![clause.to_owned()];
    }
    let mut is_in_between = false;
    let joints = outer_tokens(clause).filter(|token| {
        is_in_between |= is_one_of(token.as_str(), &["between"]);
        is_one_of(token.as_str(), &["and"]) && !std::mem::take(&mut is_in_between)
    });
    split_at(clause, joints)
}

fn split_at<'a>(text: &'a str, joints: impl Iterator<Item = regex::Match<'a>>) -> Vec<String> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for joint in joints {
        parts.push(text[start..joint.start()].trim().to_owned());
        start = joint.end();
    }
    parts.push(text[start..].trim().to_owned());
    parts
}

/// Whether a part of a query names the column.
pub fn names_column(sql: &str, column: &str) -> bool {
    tokens(sql).any(|token| token.as_str() == quoted(column) || token.as_str().eq_ignore_ascii_case(column))
}

/// The texts and numbers that a condition compares with. Those that it only passes to a function are none.
pub fn literals(condition: &str) -> Vec<&str> {
    let (mut found, mut calls, mut previous) = (Vec::new(), Vec::new(), "");
    for token in tokens(condition).map(|token| token.as_str()) {
        match token {
            "(" => calls.push(
                previous.starts_with(char::is_alphabetic)
                    && !is_one_of(previous, &["in", "and", "or", "not"]),
            ),
            ")" => drop(calls.pop()),
            _ if calls.contains(&true) || previous == "." => {}
            _ if token.starts_with(|c: char| c == '\'' || c.is_ascii_digit()) => {
                found.push(token.trim_matches(['\'', '%']));
            }
            _ => {}
        }
        previous = token;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(sql: &str) -> Select {
        Select::parse(sql).unwrap()
    }

    #[test]
    fn a_query_is_split_only_at_its_own_keywords_and_is_written_as_it_was() {
        let sql = "SELECT a, max(b, c) FROM t WHERE a BETWEEN 1 AND 2 AND b = 'x AND y' AND (c OR d) \
                   GROUP BY a, (SELECT 1 FROM u WHERE e) HAVING a AND b ORDER BY a, b LIMIT 2";
        let select = parsed(sql);
        assert_eq!(select.conditions, ["a BETWEEN 1 AND 2", "b = 'x AND y'", "(c OR d)"]);
        assert_eq!((select.columns.len(), select.groups.len()), (2, 2));
        assert_eq!(select.to_string(), sql);
        assert_eq!(Select::parse("SELECT a FROM t UNION SELECT b FROM t"), None);
        assert_eq!(Select::parse("SELECT (SELECT a FROM t WHERE b)"), None);
    }

    #[test]
    fn a_condition_that_is_added_holds_for_both_sides_of_an_or() {
        let mut select = parsed("SELECT a FROM t WHERE a AND b OR c GROUP BY a;");
        select.conditions.push("d".into());
        assert_eq!(select.to_string(), "SELECT a FROM t WHERE (a AND b OR c) AND d GROUP BY a");
    }

    #[test]
    fn a_total_is_told_from_a_list_and_from_arithmetic() {
        let facts = |columns| {
            let select = parsed(&format!("SELECT {columns} FROM t"));
            [select.lists_rows(), select.adds_or_ranks(), select.calculates()]
        };
        assert_eq!(facts(r#"*, total, "sum(a)""#), [true, false, false]);
        assert_eq!(facts("count(*)"), [false, false, false]);
        assert_eq!(facts("round(sum(a), 2)"), [false, true, false]);
        assert_eq!(facts("sum(a * b)"), [false, true, true]);
    }

    #[test]
    fn only_what_is_compared_with_is_a_literal() {
        assert_eq!(literals(r#"strftime('%m', "day 2") IN ('02', '03') OR n > 12.5"#), ["02", "03", "12"]);
        assert_eq!(literals("name LIKE '%Holt%'"), ["Holt"]);
    }
}
