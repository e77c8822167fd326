//! Fixes Python code against its test. Each fix is tried on a copy, and written only if the test then passes.

use std::collections::HashSet;

use levpro_prompts::hints;
use levpro_prompts::lead::{Attempts, Form, test_runner};
use serde_json::json;

use super::Lead;
use crate::folder::{extension, split_path, title};
use crate::turn::server_ids::FILESYSTEM;
use crate::{CallStatus, EndReason, Error};

/// The model writes the file out again, which for a longer one takes minutes.
const MAX_MODULE_BYTES: usize = 4000;
const MAX_TOKENS: u32 = 1500;
const ATTEMPTS: usize = 2;
const MAX_MODULES: usize = 2;

impl Lead<'_, '_> {
    pub(super) async fn debug(&mut self) -> Result<EndReason, Error> {
        let modules = self.code_under_test();
        let test = match self.test_file() {
            Some(test) if self.can_run_code() && !modules.is_empty() => test,
            _ => return self.change_by_steps().await,
        };
        let language = self.cx.language();
        let passes = language.pick("The tests pass.", "Тесты проходят.");
        let mut run = self.execute(&test_runner(&test, None)).await?;
        match run.status {
            CallStatus::Failed => {}
            CallStatus::Succeeded => return self.end_with(passes.to_owned()),
            _ => return self.end_with(self.trouble(&run)),
        }

        let module = modules.iter().find(|path| run.text.contains(path.as_str())).unwrap_or(&modules[0]);
        let source = self.folder.text(module).unwrap_or_default();
        self.context = format!("{}\n{}", self.context, hints::result(&run.text));
        if source.len() > MAX_MODULE_BYTES {
            return self.change_by_steps().await;
        }
        let mut attempts = Attempts::new(Form::fix(self.instructions(), self.request(), module), ATTEMPTS);
        while let Some(code) = attempts.next(|form| self.fill(form, MAX_TOKENS)).await? {
            // Models head their code with the file's name.
            let fixed =
                format!("{}\n", code.strip_prefix(&format!("# {module}\n")).unwrap_or(&code).trim_end());
            if let Some(lost) =
                definitions(&source).find(|name| !definitions(&fixed).any(|kept| kept == *name))
            {
                attempts.reject(hints::try_again(&format!("{lost} is missing from the file.")));
                continue;
            }
            run = self.execute(&test_runner(&test, Some((module, &fixed)))).await?;
            if run.status == CallStatus::Succeeded {
                run =
                    self.call(FILESYSTEM, "write_file", json!({ "path": module, "content": fixed })).await?;
            }
            if run.status != CallStatus::Failed {
                break;
            }
            attempts.reject(hints::try_again(&run.text));
        }
        if run.status != CallStatus::Succeeded {
            return self.end_with(self.trouble(&run));
        }
        self.end_with(format!("{} {passes}", language.changed(&self.cx.changes())))
    }

    fn test_file(&self) -> Option<String> {
        let likely = self.folder.likely_files().into_iter().map(|(path, _)| path);
        let mut candidates = self.folder.mentions.files.iter().map(String::as_str).chain(likely);
        candidates.find(|path| is_test(path)).map(str::to_owned)
    }

    /// The folder's modules that the test imports, those beside it first.
    pub(super) fn code_under_test(&self) -> Vec<String> {
        let Some(test) = self.test_file() else { return Vec::new() };
        let text = self.folder.text(&test).unwrap_or_default();
        let imports = text.lines().filter(|line| line.contains("import "));
        let words: HashSet<&str> = imports
            .flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'))
            .collect();
        let is_imported =
            |path: &&str| extension(path) == "py" && !is_test(path) && words.contains(title(path));
        let mut modules: Vec<&str> = self.folder.listing.paths().filter(is_imported).collect();
        modules.sort_by_key(|path| split_path(path).0 != split_path(&test).0);
        modules.into_iter().take(MAX_MODULES).map(str::to_owned).collect()
    }
}

/// By the rule of unittest and pytest.
fn is_test(path: &str) -> bool {
    extension(path) == "py" && (title(path).starts_with("test") || title(path).ends_with("_test"))
}

/// The names of the functions and classes.
fn definitions(code: &str) -> impl Iterator<Item = &str> {
    code.lines().map(str::trim_start).filter_map(|line| {
        let rest = line.strip_prefix("def ").or_else(|| line.strip_prefix("class "))?;
        rest.split(['(', ':']).next()
    })
}
