//! The calls that the host makes for a job: many of one tool under one approval, and a long reading.

use std::time::{Duration, Instant};

use levpro_prompts::hints;
use serde_json::{Value, json};

use super::registry::Tool;
use super::{Arguments, Tools};
use crate::gate::{self, Effects};
use crate::turn::server_ids::FILESYSTEM;
use crate::{Call, CallResult, CallStatus, Error, TurnEvent};

const MAX_LISTED_FILES: usize = 100;

impl Tools<'_> {
    /// Shows as one call, whose paths are lists, or as a part of the call `within`. The gate judges them together,
    /// and each has its own result.
    pub(in crate::turn) async fn call_each(
        &mut self,
        server: &str,
        name: &str,
        each: Vec<Arguments>,
        within: Option<&Call>,
    ) -> Result<Vec<CallResult>, Error> {
        self.ensure_folder_stays()?;
        let tool = Tool::of(server, name);
        let mut effects = Effects { is_journaled: true, ..Effects::default() };
        for arguments in &each {
            let own = tool.handler.effects(self.cx, name, arguments).await;
            effects.batch.extend(if own.batch.is_empty() { own.writes.clone() } else { own.batch });
            effects.writes.extend(own.writes);
        }
        let call = self.begin(&tool, listed(&each), within);
        if let Some(refusal) = self.admit(&tool, &call, &mut effects).await? {
            self.end(&call, refusal.clone(), within);
            return Ok(vec![refusal; each.len()]);
        }
        let (started, mut results) = (Instant::now(), Vec::new());
        for arguments in each {
            let output = self.send(&call, arguments, Arguments::new()).await;
            results.push(output.map_or_else(
                |error| CallResult::of(CallStatus::Failed, Error::from(error).message),
                Into::into,
            ));
        }
        let has_failed = results.iter().any(|result| result.status != CallStatus::Succeeded);
        let status = if has_failed { CallStatus::Failed } else { CallStatus::Succeeded };
        let text = Vec::from_iter(results.iter().take(MAX_LISTED_FILES).map(|result| result.text.as_str()))
            .join("\n");
        let images = results.iter().flat_map(|result| result.images.clone()).collect();
        let duration_ms = started.elapsed().as_millis() as u64;
        self.end(&call, CallResult { images, duration_ms, ..CallResult::of(status, text) }, within);
        self.activity.actions += usize::from(!effects.only_reads);
        Ok(results)
    }

    /// Whether the user agrees that reading these files takes so long.
    pub(in crate::turn) async fn confirm_reading(
        &mut self,
        paths: &[String],
        wait: Duration,
        within: Option<&Call>,
    ) -> Result<bool, Error> {
        let tool = Tool::of(FILESYSTEM, "read_multiple_files");
        let call = self.begin(&tool, json!({ "paths": paths[..paths.len().min(MAX_LISTED_FILES)] }), within);
        let mut effects = Effects { minutes: Some(wait.as_secs().div_ceil(60)), ..Effects::default() };
        let refusal = self.admit(&tool, &call, &mut effects).await?;
        let is_agreed = refusal.is_none();
        self.end(
            &call,
            refusal.unwrap_or_else(|| CallResult::of(CallStatus::Succeeded, hints::READING_GOES_ON)),
            within,
        );
        Ok(is_agreed)
    }

    fn begin(&self, tool: &Tool, arguments: Value, within: Option<&Call>) -> Call {
        let mut call = Call::new(self.cx.last_step() + 1, &tool.server, &tool.name, arguments);
        match within {
            Some(outer) => call.id = outer.id.clone(),
            None => self.cx.recorder.emit(TurnEvent::CallStarted(call.clone())),
        }
        call
    }

    fn end(&self, call: &Call, result: CallResult, within: Option<&Call>) {
        if within.is_some() {
            return;
        }
        if self.cx.request.overrides.tells_each_change {
            self.cx.recorder.emit(TurnEvent::Changed(self.cx.changes()));
        }
        self.cx.recorder.emit(TurnEvent::CallFinished { call: call.id.clone(), result });
    }
}

/// The first call's arguments, with the paths of all in place of its own.
fn listed(each: &[Arguments]) -> Value {
    let mut shown = each.first().cloned().unwrap_or_default();
    for (key, value) in shown.iter_mut().filter(|(key, _)| each.len() > 1 && gate::is_path_key(key)) {
        *value = each.iter().filter_map(|arguments| arguments.get(key).cloned()).collect();
    }
    shown.into()
}
