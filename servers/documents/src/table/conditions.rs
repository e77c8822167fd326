//! The conditions by which a query picks its rows.

use std::ops::Range;

use super::sql::{is_one_of, tokens};

/// A query, with the parts of its outer `WHERE` that `AND` joins.
pub struct Conditions<'a> {
    sql: &'a str,
    /// From the word `WHERE` on.
    clause: Range<usize>,
    pub parts: Vec<&'a str>,
}

impl<'a> Conditions<'a> {
    /// A compound query has none.
    pub fn of(sql: &'a str) -> Self {
        let (mut depth, mut marks, mut end) = (0, Vec::new(), sql.len());
        let (mut is_in_between, mut has_or) = (false, false);
        for token in tokens(sql) {
            match &*token.as_str().to_lowercase() {
                "(" | "case" => depth += 1,
                ")" | "end" => depth -= 1,
                _ if depth > 0 => {}
                "union" | "except" | "intersect" => return Self { sql, clause: 0..0, parts: Vec::new() },
                "where" => marks.push(token.range()),
                _ if end < sql.len() => {}
                "group" | "having" | "order" | "limit" | "window" | ";" => end = token.start(),
                _ if marks.is_empty() => {}
                "between" => is_in_between = true,
                "and" if is_in_between => is_in_between = false,
                "and" => marks.push(token.range()),
                "or" => has_or = true,
                _ => {}
            }
        }
        marks.retain(|mark| mark.end <= end);
        if has_or {
            marks.truncate(1);
        }
        let ends = marks.iter().skip(1).map(|mark| mark.start).chain([end]);
        let parts = marks.iter().zip(ends).map(|(mark, end)| sql[mark.end..end].trim()).collect();
        Self { sql, clause: marks.first().map_or(end, |mark| mark.start)..end, parts }
    }

    /// The query up to the end of its conditions.
    pub fn without_tail(&self) -> String {
        if self.clause.end == 0 { self.sql } else { self.sql[..self.clause.end].trim_end() }.to_owned()
    }

    /// The query, with the parts that it has now.
    pub fn query(&self) -> String {
        if self.clause.end == 0 {
            return self.sql.to_owned();
        }
        let has_or =
            |part: &str| self.parts.len() > 1 && tokens(part).any(|it| is_one_of(it.as_str(), &["or"]));
        let bound = |part: &&str| {
            if has_or(part) && !is_bracketed(part) { format!("({part})") } else { (*part).to_owned() }
        };
        let clause = if self.parts.is_empty() {
            String::new()
        } else {
            format!("WHERE {} ", Vec::from_iter(self.parts.iter().map(bound)).join(" AND "))
        };
        format!("{} {clause}{}", self.sql[..self.clause.start].trim_end(), &self.sql[self.clause.end..])
            .trim()
            .to_owned()
    }
}

fn is_bracketed(part: &str) -> bool {
    part.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).is_some_and(|inner| !inner.contains(')'))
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

    #[test]
    fn a_condition_is_taken_out_and_the_rest_of_the_query_stays() {
        let sql = "SELECT a FROM t WHERE a BETWEEN 1 AND 2 and b = 'x AND y' AND (c OR d) ORDER BY a AND b";
        let mut conditions = Conditions::of(sql);
        assert_eq!(conditions.parts, ["a BETWEEN 1 AND 2", "b = 'x AND y'", "(c OR d)"]);
        conditions.parts.remove(1);
        assert_eq!(
            conditions.query(),
            "SELECT a FROM t WHERE a BETWEEN 1 AND 2 AND (c OR d) ORDER BY a AND b"
        );
        conditions.parts.clear();
        assert_eq!(conditions.query(), "SELECT a FROM t ORDER BY a AND b");
        assert_eq!(Conditions::of("SELECT a FROM t WHERE a AND b OR c").parts, ["a AND b OR c"]);
        assert_eq!(
            Conditions::of("SELECT (SELECT a FROM t WHERE b)").query(),
            "SELECT (SELECT a FROM t WHERE b)"
        );
    }

    #[test]
    fn a_query_with_no_condition_takes_one_before_its_groups() {
        for rest in ["", " GROUP BY a"] {
            let sql = format!("SELECT a FROM t{rest}");
            let mut conditions = Conditions::of(&sql);
            conditions.parts.push("b");
            assert_eq!(conditions.query(), format!("SELECT a FROM t WHERE b{rest}"));
        }
    }

    #[test]
    fn a_condition_that_is_added_holds_for_both_sides_of_an_or() {
        let mut conditions = Conditions::of("SELECT a FROM t WHERE a OR b");
        conditions.parts.push("c");
        assert_eq!(conditions.query(), "SELECT a FROM t WHERE (a OR b) AND c");
    }

    #[test]
    fn only_what_is_compared_with_is_a_literal() {
        assert_eq!(literals(r#"strftime('%m', "day 2") IN ('02', '03') OR n > 12.5"#), ["02", "03", "12"]);
        assert_eq!(literals("name LIKE '%Holt%'"), ["Holt"]);
    }
}
