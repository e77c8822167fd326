//! Leads the model through a question on the web: the host searches and fetches, and the model only answers.

use levpro_prompts::hints;
use levpro_prompts::lead::Intent;
use serde_json::json;

use super::Lead;
use crate::web::{FETCH, SEARCH, WEB, addresses_in};
use crate::{CallResult, CallStatus, EndReason, Error};

impl Lead<'_, '_> {
    /// `None` if the message is not for the web. An address that is only to be put into a file is not read.
    pub(super) async fn use_web(&mut self, is_routed: bool) -> Result<Option<EndReason>, Error> {
        let is_copied = self.intent.changes_files()
            && self.intent != Intent::Create
            && !self.folder.mentions.files.is_empty();
        let given = addresses_in(self.message).next().filter(|_| self.cx.may_use(WEB) && !is_copied);
        let result = match given {
            Some(url) => self.call(WEB, FETCH, json!({ "url": url.as_str() })).await?,
            None if is_routed => self.search_and_read().await?,
            None => return Ok(None),
        };
        let writes = self.intent == Intent::Create && !self.folder.mentions.unknown.is_empty();
        self.wants_change &= writes;
        if result.status != CallStatus::Succeeded {
            return self.end_with(self.trouble(&result)).map(Some);
        }
        self.context = hints::result(&result.text);
        if writes { self.change_by_steps().await } else { self.answer().await }.map(Some)
    }

    /// The first of the results that can be read.
    async fn search_and_read(&mut self) -> Result<CallResult, Error> {
        const MOST_TRIES: usize = 3;
        let mut result = self.call(WEB, SEARCH, json!({ "query": self.message })).await?;
        let found = Vec::from_iter(addresses_in(&result.text).take(MOST_TRIES));
        for url in found {
            result = self.call(WEB, FETCH, json!({ "url": url.as_str() })).await?;
            if result.status != CallStatus::Failed {
                break;
            }
        }
        Ok(result)
    }
}
