//! The jobs as one tool, for a model that chooses its own calls.

use async_trait::async_trait;
use levpro_jobs::Outcome;
use levpro_prompts::hints;
use levpro_prompts::lead::{Verdict, job_tool};

use super::host::{Caller, JobHost};
use crate::gate::Effects;
use crate::turn::context::TurnContext;
use crate::turn::folder;
use crate::turn::tools::{Arguments, Handler, Tools, text};
use crate::{Call, CallResult, CallStatus, Error};

pub(in crate::turn) struct RunJob;

#[async_trait]
impl Handler for RunJob {
    /// Each change that the job comes to passes the gate by itself.
    async fn effects(&self, _: &TurnContext<'_>, _: &str, _: &Arguments) -> Effects {
        Effects { only_reads: true, ..Effects::default() }
    }

    async fn run(
        &self,
        tools: &mut Tools<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        let intent = text(&arguments, "operation").and_then(|name| job_tool::intent(&name));
        let (Some(intent), Some(request)) = (intent, text(&arguments, "request")) else {
            return Ok(CallResult::of(CallStatus::Failed, job_tool::usage()));
        };
        let verdict = Verdict { intent, may_span_files: true, ..Verdict::default() };
        let (cx, model) = tools.turn();
        let folder = folder::look(cx, model, &request).await?;
        let mut result = CallResult::of(CallStatus::Succeeded, "");
        let caller = Caller { call, result: &mut result };
        let outcome = JobHost::new(tools, &folder).called_by(caller).run(&request, verdict).await?;
        Ok(match outcome {
            Outcome::Done(_) => result,
            Outcome::NotDone(_) if result.status == CallStatus::Denied => result,
            Outcome::NotDone(_) => CallResult { status: CallStatus::Failed, ..result },
            Outcome::Passed(_) => CallResult::of(CallStatus::Failed, hints::NO_JOB),
        })
    }
}
