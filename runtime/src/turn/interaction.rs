//! The user's side of a running call: its approval, its progress, its questions, and a sign-in that it turns out to need.

use futures::future::BoxFuture;
use levpro_catalog::ServerEntry;

use crate::mcp::{Attendant, ConnectionError};
use crate::turn::record::Recorder;
use crate::{
    Answer, ApprovalReason, ApprovalRequest, Call, CallProgress, Decision, Question, QuestionKind, TurnEvent,
};

pub(super) struct CallAttendant<'a> {
    pub(super) recorder: &'a Recorder,
    pub(super) call: &'a Call,
}

impl Attendant for CallAttendant<'_> {
    fn progress(&self, progress: CallProgress) {
        self.recorder.emit(TurnEvent::CallProgress { call: self.call.id.clone(), progress });
    }

    fn ask(&self, message: String, kind: QuestionKind) -> BoxFuture<'_, Answer> {
        let question =
            Question { call: self.call.id.clone(), server: self.call.server.clone(), message, kind };
        Box::pin(async move {
            let answer = self.recorder.runner.approvals.await_answer(&question);
            let _open = OpenQuestion(Waiting(self));
            self.recorder.emit(TurnEvent::QuestionAsked(question));
            answer.await.unwrap_or(Answer::Cancel)
        })
    }
}

impl CallAttendant<'_> {
    /// An "always" that cannot be granted counts for this once.
    pub(super) async fn approve(&self, reason: ApprovalReason, runs_in_jail: bool) -> Decision {
        let (Self { recorder, call }, runner) = (self, &self.recorder.runner);
        let protection = if runs_in_jail {
            tokio::task::spawn_blocking(levpro_workspace::jail::protection).await.ok()
        } else {
            None
        };
        let (answer, _waiting) = (runner.approvals.open_question(call.id.clone()), Waiting(self));
        recorder.emit(TurnEvent::ApprovalNeeded(ApprovalRequest {
            call: call.id.clone(),
            server: call.server.clone(),
            tool: call.tool.clone(),
            arguments: call.arguments.clone(),
            reason: reason.clone(),
            protection,
        }));
        let decision = answer.await.unwrap_or(Decision::Denied);
        let is_saved = |saving| runner.env.events.report(saving);
        let holds = match (decision, &reason, &recorder.project) {
            (Decision::Always, ..) => {
                reason.can_be_granted() && is_saved(runner.approvals.grant(&call.server))
            }
            (Decision::InProject, ApprovalReason::Command(command), Some(project)) => {
                is_saved(runner.approvals.allow_command(project, command, true))
            }
            (Decision::InProject, ..) => false,
            (Decision::Once | Decision::Denied, ..) => true,
        };
        let decision = if holds { decision } else { Decision::Once };
        recorder.emit(TurnEvent::Decided { call: call.id.clone(), decision });
        decision
    }

    /// Whether the user agreed to sign in, and did.
    pub(super) async fn sign_in(
        &self,
        entry: &ServerEntry,
        challenge: &str,
    ) -> Result<bool, ConnectionError> {
        let ask = |page| async move {
            let answer =
                self.ask("Sign in to let this call go on.".to_owned(), QuestionKind::Link(page)).await;
            matches!(answer, Answer::Accept(_))
        };
        self.recorder.runner.servers.sign_in_for_call(&self.call.server, entry, challenge, ask).await
    }
}

/// Stops listening for the user's answer, however the wait for it ends.
struct Waiting<'a>(&'a CallAttendant<'a>);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.recorder.runner.approvals.withdraw_question(&self.0.call.id);
    }
}

/// Also tells the front end, since the call may go on without an answer.
struct OpenQuestion<'a>(Waiting<'a>);

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        let Waiting(CallAttendant { recorder, call }) = &self.0;
        recorder.emit(TurnEvent::QuestionClosed(call.id.clone()));
    }
}
