//! `/delegate [-m MODEL] TASK`: the user sends a task directly, so nothing is routed or asked.

use serde_json::{Map, Value};

use super::RUN;
use crate::acp::DELEGATE;
use crate::turn::TurnRequest;
use crate::turn::record::Recorder;
use crate::{Call, CallResult, CallStatus, EndReason, Error, ErrorKind, Mode, TurnEvent};

/// The arguments of `run`, if the message is this command.
pub(in crate::turn) fn parse_command(message: &str) -> Result<Option<Map<String, Value>>, Error> {
    let ("/delegate", mut task) = first_word(message) else { return Ok(None) };
    let mut arguments = Map::new();
    if let ("-m" | "--model", rest) = first_word(task) {
        let model;
        (model, task) = first_word(rest);
        arguments.insert("model".to_owned(), model.into());
    }
    if task.is_empty() {
        return Err(
            ErrorKind::BadRequest.because("There is no task to delegate. Type /delegate [-m MODEL] TASK.")
        );
    }
    arguments.insert("task".to_owned(), task.into());
    Ok(Some(arguments))
}

/// `None` if the chat's model is to review the report. Where it has no part in the chat, the agent's reply stands.
pub(in crate::turn) async fn run_command(
    request: &TurnRequest,
    recorder: &Recorder,
    arguments: Map<String, Value>,
) -> Result<Option<EndReason>, Error> {
    // A reply that is continued does not run the task again.
    let made = recorder
        .turn()
        .calls()
        .filter_map(|call| call.result.clone())
        .find(|result| result.status == CallStatus::Succeeded);
    let result = match made {
        Some(result) => result,
        None => call(request, recorder, arguments).await,
    };
    let (runner, report) =
        (&recorder.runner, serde_json::from_str::<Value>(&result.text).unwrap_or_default());
    if result.status != CallStatus::Succeeded {
        let cause = [&report["error"], &report["notes"][0]].into_iter().find_map(Value::as_str);
        let cause = cause.unwrap_or(if report.is_null() {
            &result.text
        } else {
            "The agent did not finish. Its chat shows how far it came."
        });
        return Err(ErrorKind::Agent.because(cause));
    }
    if request.options.agent.is_some()
        || runner.models.choice(&runner.env.settings.read()?, request.overrides.model.as_ref()).is_err()
    {
        recorder.emit(TurnEvent::Text(report["reply"].as_str().unwrap_or_default().to_owned()));
        return Ok(Some(EndReason::Stop));
    }
    Ok(None)
}

async fn call(request: &TurnRequest, recorder: &Recorder, mut arguments: Map<String, Value>) -> CallResult {
    // A task that mentions a cursor is not thereby meant for Cursor.
    arguments
        .extend(recorder.runner.agents.pick_for("").await.map(|agent| ("agent".to_owned(), agent.into())));
    arguments.extend((request.options.mode == Mode::Planner).then(|| ("mode".to_owned(), "plan".into())));
    let call = Call::new(1, DELEGATE, RUN, arguments.clone().into());
    recorder.emit(TurnEvent::CallStarted(call.clone()));
    let result = super::serve(request, recorder, &call, arguments).await;
    recorder.emit(TurnEvent::CallFinished { call: call.id, result: result.clone() });
    result
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_command_takes_a_model_and_leaves_the_task_as_typed() {
        let parsed = |message| parse_command(message).map(|arguments| json!(arguments)).map_err(drop);
        assert_eq!(
            parsed(" /delegate -m big  fix\nit -m x"),
            Ok(json!({ "model": "big", "task": "fix\nit -m x" }))
        );
        assert_eq!(parsed("/delegate\nпочини"), Ok(json!({ "task": "почини" })));
        assert_eq!(parsed("/delegated work"), Ok(Value::Null));
        assert_eq!([parsed("/delegate"), parsed("/delegate -m big")], [Err(()), Err(())]);
    }
}
