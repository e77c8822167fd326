//! The jobs as one tool, for a model that chooses its own calls.

use async_trait::async_trait;
use levpro_jobs::Outcome;
use levpro_prompts::hints;
use levpro_prompts::lead::{Verdict, job_tool};

use super::host::{Caller, JobHost};
use crate::gate::Effects;
use crate::turn::prepare::TurnContext;
use crate::turn::tools::{Arguments, Handler, text};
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
        cx: &mut TurnContext<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        let intent = text(&arguments, "operation").and_then(|name| job_tool::intent(&name));
        let (Some(intent), Some(request)) = (intent, text(&arguments, "request")) else {
            return Ok(CallResult::of(CallStatus::Failed, job_tool::usage()));
        };
        let verdict = Verdict { intent, may_span_files: true, ..Verdict::default() };
        let message = std::mem::replace(&mut cx.message, request);
        let result = run(cx, call, verdict).await;
        cx.message = message;
        result
    }
}

async fn run(cx: &mut TurnContext<'_>, call: &Call, verdict: Verdict) -> Result<CallResult, Error> {
    let folder = cx.look_at_folder().await?;
    let mut caller = Caller { call, result: CallResult::of(CallStatus::Succeeded, "") };
    let outcome = super::run_on(&mut JobHost::new(cx, &folder, Some(&mut caller)), verdict).await?;
    Ok(match outcome {
        Outcome::Done(_) => caller.result,
        Outcome::NotDone(_) if caller.result.status == CallStatus::Denied => caller.result,
        Outcome::NotDone(_) => CallResult { status: CallStatus::Failed, ..caller.result },
        Outcome::Passed => CallResult::of(CallStatus::Failed, hints::NO_JOB),
    })
}
