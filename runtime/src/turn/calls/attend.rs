//! The user's side of a running call: its progress, its questions, and a sign-in that it turns out to need.

use futures::future::BoxFuture;
use levpro_catalog::ServerEntry;

use crate::mcp::{Attendant, Fault};
use crate::turn::record::Recorder;
use crate::{Answer, Call, CallProgress, Host, Question, QuestionKind, TurnEvent};

pub(super) struct CallAttendant<'a> {
    pub(super) host: &'a Host,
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
            let answer = self.host.await_answer(&question);
            let _open = OpenQuestion(self);
            self.recorder.emit(TurnEvent::QuestionAsked(question));
            answer.await.unwrap_or(Answer::Cancel)
        })
    }
}

impl CallAttendant<'_> {
    /// Whether the user agreed to sign in, and did.
    pub(super) async fn sign_in(&self, entry: &ServerEntry, challenge: &str) -> Result<bool, Fault> {
        let server = &self.call.server;
        let waiting = self.host.core.dialer.sign_in(server, entry, challenge).await?;
        let answer = self
            .ask("Sign in to let this call go on.".to_owned(), QuestionKind::Link(waiting.page.clone()))
            .await;
        if !matches!(answer, Answer::Accept(_)) {
            return Ok(false);
        }
        waiting.finish().await?;
        self.host.core.stop(server);
        Ok(true)
    }
}

/// Closes the question however the wait for it ends.
struct OpenQuestion<'a>(&'a CallAttendant<'a>);

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        let CallAttendant { host, recorder, call } = self.0;
        host.withdraw_question(&call.id);
        recorder.emit(TurnEvent::QuestionClosed(call.id.clone()));
    }
}
