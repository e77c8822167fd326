//! Jobs that take a program, which runs in the sandbox on a copy of the folder.

use levpro_prompts::hints;
use levpro_prompts::lead::{Attempts, Form, Intent};
use serde_json::json;

use super::needs::{GOOD_COVERAGE, MIN_FIT};
use super::{Lead, unfinished};
use crate::folder::Kind;
use crate::turn::report::code;
use crate::turn::server_ids::SANDBOX;
use crate::turn::tools::Proposals;
use crate::{CallResult, CallStatus, EndReason, Error, Mode};

const MAX_TOKENS: u32 = 500;
const ATTEMPTS: usize = 3;
const MAX_QUOTED_BYTES: usize = 200;

impl Lead<'_, '_> {
    pub(super) fn can_run_code(&self) -> bool {
        self.cx.may_use(SANDBOX) && self.cx.request.options.mode != Mode::Planner
    }

    /// Whether there is something to calculate from: a table, a named file, or the message itself. A model
    /// takes every "how many" for a sum, though most such answers stand in a text. Code cannot open a
    /// document, nor what is attached in a project.
    pub(super) fn can_calculate(&self) -> bool {
        if !self.can_run_code() {
            return false;
        }
        let named = &self.folder.mentions.files;
        if !named.is_empty() {
            return named.iter().any(|path| !levpro_documents::has_document_name(path));
        }
        let turn = self.cx.recorder.turn();
        let has_figures = self.message.contains(char::is_numeric);
        if self.cx.earlier.iter().chain([&turn]).any(|turn| !turn.message.attachments.is_empty()) {
            return has_figures;
        }
        let follows_a_program =
            self.cx.earlier.last().is_some_and(|turn| turn.calls().any(|call| call.server == SANDBOX));
        let is_routed = follows_a_program || self.route.servers.contains(SANDBOX);
        let text_fit = self.best_fit(|kind| kind != Kind::Table);
        self.is_about_a_table()
            || (is_routed && text_fit < GOOD_COVERAGE)
            || (has_figures && text_fit < MIN_FIT)
    }

    fn is_about_a_table(&self) -> bool {
        let named = &self.folder.mentions.files;
        if !named.is_empty() {
            return named.iter().all(|path| Kind::of(path) == Kind::Table);
        }
        let fit = self.best_fit(|kind| kind == Kind::Table);
        fit >= MIN_FIT && fit >= self.best_fit(|kind| kind != Kind::Table) * 0.7
    }

    fn best_fit(&self, is_wanted: impl Fn(Kind) -> bool) -> f32 {
        let likely = self.folder.likely_files();
        likely.iter().find(|(path, _)| is_wanted(Kind::of(path))).map_or(0.0, |(_, fit)| *fit)
    }

    pub(super) async fn calculate(&mut self) -> Result<EndReason, Error> {
        let result = self.run_program().await?;
        if result.status != CallStatus::Succeeded {
            return self.end_with(self.failure_of_program(&result));
        }
        if !result.images.is_empty() {
            return self.end_with(self.cx.language().pick("Here is the chart.", "Вот график.").to_owned());
        }
        let reason = self.answer().await?;
        if leaves_out_figure(&self.cx.recorder.turn().reply(), &result.text) {
            let opening = self.cx.language().pick("The program printed", "Программа вывела");
            self.cx.say(format!("\n\n{opening}: {}", code(result.text.trim())));
        }
        Ok(reason)
    }

    pub(super) async fn change_by_program(&mut self) -> Result<EndReason, Error> {
        let (subject, may_delete) = (self.movable_files(), self.intent == Intent::Delete);
        self.tools.set_proposals(Proposals::ApplyWithin { subject, may_delete });
        let result = self.run_program().await?;
        let changes = self.cx.changes();
        if result.status != CallStatus::Succeeded {
            self.end_with(self.failure_of_program(&result))
        } else if changes.files.is_empty() {
            let text = self.cx.language().pick(
                "My program found nothing to change. Name the file, and say what should become of it.",
                "Моя программа не нашла, что изменить. Назовите файл и скажите, что с ним сделать.",
            );
            self.end_with(text.to_owned())
        } else {
            let is_gone = |path: &str| self.cx.workspace.info(path).is_err();
            self.end_with(self.cx.language().changed_or_removed(&changes, is_gone))
        }
    }

    /// Once a program has proposed its changes, the cause is the host's own, and in plain words.
    fn failure_of_program(&self, result: &CallResult) -> String {
        if result.status == CallStatus::Failed && !self.tools.activity().tried_to_write {
            return self.cx.language().program_failed();
        }
        self.trouble(result)
    }

    /// A failed run changes nothing, so another try is cheap.
    async fn run_program(&mut self) -> Result<CallResult, Error> {
        let mut attempts = Attempts::new(Form::program(self.instructions(), self.request()), ATTEMPTS);
        let mut result = unfinished();
        while let Some(code) = attempts.next(|form| self.fill(form, MAX_TOKENS)).await? {
            result = self.execute(&code).await?;
            if result.status != CallStatus::Failed {
                break;
            }
            attempts.reject(hints::try_again(&result.text));
        }
        Ok(result)
    }

    /// Installs a package that the sandbox says is missing, and runs the code again.
    pub(super) async fn execute(&mut self, code: &str) -> Result<CallResult, Error> {
        let mut installed = Vec::new();
        loop {
            let result = self.call(SANDBOX, "execute", json!({ "code": code })).await?;
            let Some(package) =
                self.tools.activity().missing_package.clone().filter(|package| !installed.contains(package))
            else {
                return Ok(result);
            };
            let installation = self.call(SANDBOX, "install_library", json!({ "name": package })).await?;
            if installation.status != CallStatus::Succeeded {
                return Ok(installation);
            }
            installed.push(package);
        }
    }
}

/// Whether a short output has a number that the reply lacks. The model may round it, and group its digits.
fn leaves_out_figure(reply: &str, output: &str) -> bool {
    let digits: String = reply.chars().filter(char::is_ascii_digit).collect();
    let mut numbers = output.split(|letter: char| !letter.is_ascii_digit() && letter != '.');
    output.len() <= MAX_QUOTED_BYTES
        && numbers.any(|number| !digits.contains(number.split('.').next().unwrap_or_default()))
}
