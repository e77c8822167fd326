//! A symbol as a model names it, and the lines that look like its definition.

use crate::code::Task;
use crate::code::lsp::is_in_word;
use crate::code::search::{Found, Scope, Search};
use crate::server::ToolError;

/// Enough lines to find the files that matter, even for a name as common as `new`.
const MAX_HITS: usize = 5000;

/// Words that introduce a definition in the common languages.
const KEYWORDS: &str = r"def|class|fn|fun|func|function\*?|struct|enum|union|trait|interface|type|record|object|mod|module|namespace|macro_rules!|\#\s*define";
const MODIFIERS: &str = r"(?:(?:pub(?:\([^)]*\))?|export|default|declare|public|private|protected|internal|static|abstract|final|override|async|unsafe|const|extern|typedef|data|sealed|open|get|set)\s+)*";

/// A regex for the lines that define a function or a type called `name`, itself a regex.
pub(super) fn defining_lines(name: &str) -> String {
    let after_keyword = format!(r"^\s*{MODIFIERS}(?:{KEYWORDS})\s+(?:\([^)]*\)\s*)?{name}(?:[^\w$]|$)");
    let c_function = format!(r"^\w[\w<>\[\]:,*& ]*[ *&:]{name}\s*\([^;]*$");
    let java_method = format!(r"^\s*(?:public|private|protected)\s[\w<>\[\],. ]*\s{name}\s*\([^;]*$");
    format!("{after_keyword}|{c_function}|{java_method}")
}

pub(super) struct Name {
    pub(super) word: String,
    /// The class or module before it, in `Cart.total` or `Cart::total`.
    pub(super) container: Option<String>,
    /// The file or folder that it is looked for in.
    pub(super) scope: String,
    /// From a path such as `cart.py:12`, counted from 1.
    pub(super) line: Option<usize>,
}

impl Name {
    pub(super) fn of(task: &Task) -> Result<Self, ToolError> {
        let written = task.call.arguments.text("name")?;
        // Models add what they see around a name: `def total(items)`, `Cart<T>`.
        let bare = written
            .split(['(', '<'])
            .next()
            .and_then(|head| head.split_whitespace().last())
            .unwrap_or_default();
        let mut words =
            bare.rsplit(|letter| !is_in_word(letter)).filter(|word| !word.is_empty()).map(str::to_owned);
        let unnamed =
            || ToolError::Usage("\"name\" must be the name of a function, class or variable.".into());
        let (word, container) = (words.next().ok_or_else(unnamed)?, words.next());

        let path = task.call.arguments.filled_text("path")?.unwrap_or_default();
        let numbered = path.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let scope = task.relative(numbered.map_or(&path, |(file, _)| file))?;
        Ok(Self { word, container, scope, line: numbered.map(|(_, line)| line) })
    }

    /// The lines in its scope that look like its definition.
    pub(super) async fn likely_definitions(&self, task: &Task<'_>) -> Result<Found, ToolError> {
        let name = self.as_regex();
        let variable = format!(
            r"^\s*{MODIFIERS}(?:const|static|let|var|val)\s+(?:mut\s+)?{name}\s*[:=;]|^{name}\s*(?::[^=]+)?=[^=]"
        );
        let method = format!(r"^\s+{MODIFIERS}{name}\s*\(.*\).*\{{\s*$");
        search(task, &format!("{}|{variable}|{method}", defining_lines(&name)), &self.scope).await
    }

    /// The lines under `path` that hold it as a whole word.
    pub(super) async fn mentions(&self, task: &Task<'_>, path: &str) -> Result<Found, ToolError> {
        search(task, &format!(r"(?:^|[^\w$]){}(?:[^\w$]|$)", self.as_regex()), path).await
    }

    fn as_regex(&self) -> String {
        self.word.replace('$', r"\$")
    }
}

pub(super) async fn search(task: &Task<'_>, regex: &str, path: &str) -> Result<Found, ToolError> {
    let search = Search::regex(regex, false).map_err(|_| ToolError::Usage("\"name\" is too long.".into()))?;
    let scope = Scope::own_code(path);
    task.blocking(move |workspace| search.run(workspace, &scope, MAX_HITS)).await
}
