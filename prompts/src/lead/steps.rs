//! The steps in which a led model says how files are to change, as in `move("logs/*.log", "old/")`.
//!
//! They take a third of the tokens of tool calls, and the grammar admits only paths that exist.

use std::collections::BTreeSet;

use serde_json::Deserializer;

use super::{Form, Primer};
use crate::grammar::{Grammar, JSON, literal};
use crate::json;

const MAX_STEPS: usize = 16;
const LAST_REPLY: &str = "last_reply";

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Move {
        source: String,
        folder: String,
    },
    Copy {
        source: String,
        destination: String,
    },
    Rename {
        path: String,
        name: String,
    },
    Edit {
        path: String,
        old: String,
        new: String,
    },
    ReplaceAll {
        path: String,
        old: String,
        new: String,
    },
    Append {
        path: String,
        text: Text,
    },
    Write {
        path: String,
        text: Text,
    },
    Overwrite {
        path: String,
        text: Text,
    },
    MakeFolder {
        path: String,
    },
    /// The model wants to edit a file that it has not seen.
    Read {
        path: String,
    },
    /// The job takes a program.
    Python,
    /// The files lack what the job takes.
    Cannot,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Text {
    Given(String),
    /// The chat's latest answer, which need not be written out again.
    LastReply,
}

/// What the steps may refer to.
#[derive(Default)]
pub struct StepChoices {
    /// Files and folders that may be moved, copied or renamed.
    pub sources: Vec<String>,
    /// Files whose text may be changed.
    pub editable: Vec<String>,
    /// The files that the model has seen, each with the texts that an edit may replace.
    pub quotes: Vec<(String, Vec<String>)>,
    /// The paths that a new file may have. With none, the model chooses.
    pub new_paths: Vec<String>,
    /// Where a glob may start: "" or a folder with its final slash.
    pub glob_roots: Vec<String>,
    pub has_last_reply: bool,
}

impl Form {
    /// The reply is steps, which [`Step::read_all`] reads.
    pub fn steps(instructions: &str, request: String, choices: &StepChoices) -> Self {
        Self { grammar: Some(choices.grammar()), ..Self::new(Primer::STEPS, instructions, request) }
    }
}

impl StepChoices {
    fn grammar(&self) -> String {
        let mut grammar = Grammar::new(&JSON);
        let in_quotes = |paths: &[String]| -> Vec<String> { paths.iter().map(json::spaced).collect() };
        let roots: Vec<String> =
            in_quotes(&self.glob_roots).iter().map(|root| root[..root.len() - 1].to_owned()).collect();
        let mut sources = Vec::from_iter(one_of(&in_quotes(&self.sources)));
        let mut editable = Vec::from_iter(one_of(&in_quotes(&self.editable)));
        let new_path = one_of(&in_quotes(&self.new_paths)).unwrap_or_else(|| "string".to_owned());
        let mut forms = vec![format!(r#""write(" {new_path} ", " text"#), r#""mkdir(" string"#.to_owned()];
        grammar.define(
            "text",
            &if self.has_last_reply { format!("string | {}", literal(LAST_REPLY)) } else { "string".into() },
        );
        if let Some(file) = editable.pop() {
            grammar.define("file", &file);
            editable.push("file".to_owned());
            forms.push(r#"("append(" | "overwrite(") file ", " text"#.to_owned());
        }
        let is_unseen = |path: &&String| self.quotes.iter().all(|(seen, _)| seen != *path);
        let unseen: Vec<String> = self.editable.iter().filter(is_unseen).map(json::spaced).collect();
        forms.extend(one_of(&unseen).map(|file| format!(r#""edit(" {file}"#)));
        for (number, (path, quotes)) in self.quotes.iter().enumerate() {
            let unquoted = in_quotes(quotes)
                .iter()
                .map(|quote| quote[1..quote.len() - 1].to_owned())
                .collect::<Vec<_>>();
            let Some(quote) = one_of(&unquoted) else { continue };
            let (name, start) =
                (format!("quote-{number}"), literal(&format!("edit({}, \"", json::spaced(path))));
            grammar.define(&name, &quote);
            // A model that wants to quote a whole block must be let to, or it replaces one line by the block.
            forms.push(format!(
                r#"{start} {name} ("\\n" ("\\n" | " "){{0,16}} {name}){{0,20}} "\\n"? "\", " string"#
            ));
        }
        if let Some(root) = one_of(&roots) {
            // Only a name may come before the star, and only `**/` leads deeper, so a folder cannot be made up.
            grammar.define("glob", &format!(r#"{root} [^"\\/*\n]{{0,40}} "*" "*/"? [^"\\/\n]{{0,40}} "\"""#));
            sources.push("glob".to_owned());
            editable.push("glob".to_owned());
        }
        if !editable.is_empty() {
            forms.push(format!(r#""replace_all(" string ", " string ", " ({})"#, editable.join(" | ")));
        }
        if !sources.is_empty() {
            grammar.define("source", &sources.join(" | "));
            forms.push(r#"("move(" | "copy(" | "rename(") source ", " string"#.to_owned());
        }
        grammar.define("step", &format!(r#"({}) ")""#, forms.join(" | ")));
        // A later step may work on what an earlier one made.
        grammar.define("later", r#"step | ("move(" | "copy(" | "append(") string ", " string ")""#);
        let root = format!(r#"(step ("\n" later){{0,{}}} | "python()" | "cannot()") "\n"?"#, MAX_STEPS - 1);
        grammar.finish(None, &root).gbnf
    }
}

/// An expression for any of the texts. It is a trie, since llama.cpp follows every alternative for every token.
pub(super) fn one_of(texts: &[String]) -> Option<String> {
    let sorted: Vec<&str> = texts.iter().map(String::as_str).collect::<BTreeSet<_>>().into_iter().collect();
    (!sorted.is_empty()).then(|| trie(&sorted))
}

/// `texts` are sorted and distinct.
fn trie(texts: &[&str]) -> String {
    let groups = texts.chunk_by(|one, other| one.chars().next() == other.chars().next());
    let branches = groups.filter(|group| !group[0].is_empty()).map(|group| {
        let (first, last) = (group[0], group[group.len() - 1]);
        let shared = first.chars().zip(last.chars()).take_while(|(one, other)| one == other);
        let shared: usize = shared.map(|(letter, _)| letter.len_utf8()).sum();
        let rests: Vec<&str> = group.iter().map(|text| &text[shared..]).collect();
        format!("{} {}", literal(&first[..shared]), trie(&rests))
    });
    match (branches.collect::<Vec<_>>().join(" | "), texts[0].is_empty()) {
        (branches, _) if branches.is_empty() => String::new(),
        (branches, true) => format!("({branches})?"),
        (branches, false) => format!("({branches})"),
    }
}

impl Step {
    /// `None` if a line is no step, as when the reply was cut off. A step that is said twice counts once.
    pub fn read_all(reply: &str) -> Option<Vec<Self>> {
        let mut steps = Vec::new();
        for line in reply.lines().filter(|line| !line.is_empty()) {
            let step = Self::read(line)?;
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
        Some(steps)
    }

    fn read(line: &str) -> Option<Self> {
        let (name, mut rest) = line.strip_suffix(')')?.split_once('(')?;
        let mut arguments = Vec::new();
        while !rest.is_empty() && rest != LAST_REPLY {
            let mut strings = Deserializer::from_str(rest).into_iter::<String>();
            arguments.push(strings.next()?.ok()?);
            rest = rest[strings.byte_offset()..].trim_start_matches([',', ' ']);
        }
        let mut arguments = arguments.into_iter();
        let mut next = || arguments.next();
        let text = |given: Option<String>| {
            if rest == LAST_REPLY { Some(Text::LastReply) } else { given.map(Text::Given) }
        };
        Some(match name {
            "move" => Self::Move { source: next()?, folder: next()? },
            "copy" => Self::Copy { source: next()?, destination: next()? },
            "rename" => Self::Rename { path: next()?, name: next()? },
            "edit" => match (next()?, next()) {
                (path, Some(old)) => Self::Edit { path, old, new: next()? },
                (path, None) => Self::Read { path },
            },
            "replace_all" => Self::ReplaceAll { old: next()?, new: next()?, path: next()? },
            "append" => Self::Append { path: next()?, text: text(next())? },
            "write" => Self::Write { path: next()?, text: text(next())? },
            "overwrite" => Self::Overwrite { path: next()?, text: text(next())? },
            "mkdir" => Self::MakeFolder { path: next()? },
            "python" => Self::Python,
            "cannot" => Self::Cannot,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Message;

    #[test]
    fn steps_are_read_with_any_text_in_their_strings() {
        let steps =
            Step::read_all("write(\"a (1).md\", \"x\\\", last_reply)\\n\")\nappend(\"b\", last_reply)\n");
        let written = Step::Write { path: "a (1).md".into(), text: Text::Given("x\", last_reply)\n".into()) };
        assert_eq!(steps, Some(vec![written, Step::Append { path: "b".into(), text: Text::LastReply }]));
        assert_eq!(Step::read_all("mkdir(\"a\")\nwrite(\"a/b\", \"cut of"), None);
    }

    #[test]
    fn every_worked_example_can_be_read() {
        for example in Primer::STEPS.examples() {
            if let Message::Assistant { text, .. } = example {
                assert!(Step::read_all(&text).is_some_and(|steps| !steps.is_empty()), "{text}");
            }
        }
    }
}
