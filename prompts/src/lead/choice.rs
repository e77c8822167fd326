//! Questions that a model answers by ranking a few options. Nothing is generated.

use super::{Form, Primer};
use crate::json;
use crate::router::shorten;

const NONE: &str = "none";

pub struct Choice<T> {
    pub form: Form,
    /// Each as the model would write it, and what it stands for.
    pub options: Vec<(String, T)>,
}

/// How a message stands to the job before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// That job is to be done again, differently.
    Correction,
    /// Another job, on the same files or on the result.
    Next,
    /// The result is only to be saved.
    Save,
    New,
}

/// What a correction changes about a set of letters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Revision {
    /// Who gets one.
    Rows,
    Wording,
    /// Their format or their folder.
    Files,
}

/// What a word of a request is there for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Filter,
    /// It names a column, or all the documents. A model says so of many a filter too.
    Field,
    /// Small talk, such as the name of whoever wants the result.
    Remark,
}

/// How much a message wants taken back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undo {
    LastTurn,
    /// The job and its corrections.
    WholeJob,
    /// Only some of the files that were moved.
    SomeFiles,
}

/// Where a result is to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Saving {
    Chat,
    /// A file with this extension.
    As(&'static str),
    /// A file, in no format that the request names.
    File,
}

/// What a file is picked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Source,
    Older,
    Newer,
    /// The list that the request is about.
    Rows,
    /// The table in which those are looked up.
    Lookup,
    Moved,
    Template,
}

impl Form {
    pub(super) fn listing(primer: Primer, case: &str) -> Self {
        Self::list(primer, primer.rules(), primer.exchanges(), case)
    }

    /// The reply is the request's words for the file that it wants read, or "none".
    pub fn description(request: &str) -> Self {
        Self::detail(request, "What does it call the document that is to be read?")
    }

    /// The reply is the folder that the request names for its results, or "none".
    pub fn new_folder(request: &str) -> Self {
        Self::detail(request, "Into which folder do the results go?")
    }

    /// The reply is a question such as "and for May?", with all that it leaves out.
    pub fn whole_question(before: &str, message: &str) -> Self {
        let case = format!("Before: \"{}\"\nNow: \"{}\"\nIn full:", shorten(before), shorten(message));
        Self { stop: Some("\n"), ..Self::listing(Primer::WHOLE_QUESTION, &case) }
    }

    /// The reply is the message without its greetings and reasons. It may lack what "it" stands for.
    pub fn bare_request(message: &str) -> Self {
        let case = format!("\"{}\"\nRequest:", shorten(message));
        Self { stop: Some("\n"), ..Self::listing(Primer::BARE_REQUEST, &case) }
    }

    /// The reply is a word or a few.
    pub(super) fn detail(request: &str, question: &str) -> Self {
        Self { stop: Some("\n"), ..Self::new(Primer::DETAIL, "", format!("{request}\n{question}")) }
    }
}

impl Choice<Option<usize>> {
    /// `files` are names, each with a few words on what it holds.
    pub fn file(request: &str, files: &[(String, String)], role: Role) -> Self {
        let question = match role {
            Role::Source => "Which is to be read?",
            Role::Older => "Which is the older one?",
            Role::Newer => "Which is the newer one?",
            Role::Rows => "Which lists the things that are asked for?",
            Role::Lookup => "Which are they to be checked against?",
            Role::Moved => "Which is to be moved?",
            Role::Template => "Which is the template?",
        };
        let lines = files.iter().map(|(name, about)| format!("{} {}\n", json::spaced(name), shorten(about)));
        let form = Form::new(Primer::PICK, "", format!("{}{request}\n{question}", String::from_iter(lines)));
        Self::among(form, &Vec::from_iter(files.iter().map(|(name, _)| name.clone())))
    }

    /// Which of `names` the request gives a new file. They differ in where they begin.
    pub fn new_name(request: &str, names: &[String]) -> Self {
        Self::among(Form::detail(request, "What is the new file called?"), names)
    }

    /// Which of a request's `words` is a condition on the files.
    pub fn condition(request: &str, words: &[String]) -> Self {
        Self::among(Form::detail(request, "Which word picks out only some of the files?"), words)
    }

    /// Which column fills a template's blank.
    pub fn column(blank: &str, columns: &[String]) -> Self {
        let listed = Vec::from_iter(columns.iter().map(json::spaced)).join(", ");
        Self::among(
            Form::detail(&format!("Columns: {listed}"), &format!("Which fills the blank [{blank}]?")),
            columns,
        )
    }

    pub fn without_none(mut self) -> Self {
        self.options.retain(|(_, position)| position.is_some());
        self
    }

    fn among(form: Form, texts: &[String]) -> Self {
        let quoted = texts.iter().enumerate().map(|(position, text)| (json::spaced(text), Some(position)));
        Self { form, options: [(NONE.to_owned(), None)].into_iter().chain(quoted).collect() }
    }
}

impl Choice<Relation> {
    pub fn relation(before: &str, message: &str) -> Self {
        let case = format!("Before: \"{}\"\nNow: \"{}\"\nIt is:", shorten(before), shorten(message));
        let options = [
            (" new", Relation::New),
            (" correction", Relation::Correction),
            (" next", Relation::Next),
            (" save", Relation::Save),
        ];
        Self::of(Form::listing(Primer::FOLLOW_UP, &case), options)
    }
}

impl Choice<Revision> {
    pub fn revision(before: &str, message: &str) -> Self {
        use Revision::*;
        let case = format!("Before: \"{}\"\nNow: \"{}\"\nChange:", shorten(before), shorten(message));
        Self::of(
            Form::listing(Primer::REVISION, &case),
            [(" rows", Rows), (" wording", Wording), (" files", Files)],
        )
    }
}

impl Choice<bool> {
    /// Of a message that follows a spreadsheet of some documents.
    pub fn moves_the_sheet(message: &str) -> Self {
        let form = Form::listing(Primer::MOVED, &format!("\"{}\"\nMove:", shorten(message)));
        Self::of(form, [(" documents", false), (" spreadsheet", true)])
    }

    pub fn means_one_file(message: &str) -> Self {
        let form = Form::listing(Primer::HOW_MANY, &format!("\"{}\"\nFiles:", shorten(message)));
        Self::of(form, [(" several", false), (" one", true)])
    }

    /// Of a message that follows a move.
    pub fn is_undo(message: &str) -> Self {
        Self::of(undo(message, ""), [(" other", false), (" correction", false), (" undo", true)])
    }

    /// Whether a question takes every document of a kind, and not the one that has the answer.
    pub fn spans_documents(question: &str) -> Self {
        let form = Form::listing(Primer::SPAN, &format!("\"{}\"\nRead:", shorten(question)));
        Self::of(form, [(" one", false), (" all", true)])
    }
}

impl Choice<Purpose> {
    pub fn purpose(message: &str, word: &str) -> Self {
        use Purpose::*;
        let form = Form::listing(Primer::PURPOSE, &format!("\"{}\"\n\"{word}\" is a:", shorten(message)));
        Self::of(form, [(" filter", Filter), (" field", Field), (" remark", Remark)])
    }
}

impl Choice<Undo> {
    pub fn extent_of_undo(message: &str) -> Self {
        Self::of(
            undo(message, " undo"),
            [("\n\n", Undo::LastTurn), (" everything", Undo::WholeJob), (" one", Undo::SomeFiles)],
        )
    }
}

fn undo(message: &str, label_so_far: &str) -> Form {
    Form::listing(Primer::UNDO, &format!("\"{}\"\nIt is:{label_so_far}", shorten(message)))
}

impl Choice<Saving> {
    pub fn saving(message: &str) -> Self {
        let options = [
            (" chat", Saving::Chat),
            (" file", Saving::File),
            (" spreadsheet", Saving::As("xlsx")),
            (" csv", Saving::As("csv")),
            (" word", Saving::As("docx")),
            (" pdf", Saving::As("pdf")),
            (" text", Saving::As("txt")),
        ];
        Self::of(Form::listing(Primer::SAVING, &format!("\"{}\"\nResult:", shorten(message))), options)
    }
}

impl<T> Choice<T> {
    pub(super) fn of<'a>(form: Form, options: impl IntoIterator<Item = (&'a str, T)>) -> Self {
        Self {
            form,
            options: options.into_iter().map(|(text, meaning)| (text.to_owned(), meaning)).collect(),
        }
    }
}
