//! Leads the model through a message about a picture, attached or in the folder.

use levpro_prompts::lead::Intent;
use serde_json::json;

use super::Lead;
use crate::folder::has_picture_name;
use crate::turn::entries::has_attached;
use crate::turn::server_ids::FILESYSTEM;
use crate::turn::sight::describe;
use crate::{AttachmentContent, CallStatus, EndReason, Error};

impl Lead<'_, '_> {
    /// `None` if the job goes on as any other.
    pub(super) async fn look_at_pictures(&mut self, may_change: bool) -> Result<Option<EndReason>, Error> {
        let (turn, mentions) = (self.cx.recorder.turn(), &self.folder.mentions);
        let names_a_file = !(mentions.files.is_empty() && mentions.unknown.is_empty());
        if has_attached(&turn) && may_change && names_a_file {
            // The forms by which files are changed hold only text.
            for attachment in turn.message.attachments.iter().filter(|_| !self.model.is_blind()) {
                if let AttachmentContent::Image(image) = &attachment.content {
                    describe(self.cx, &attachment.name, image).await?;
                }
            }
            return Ok(None);
        }
        if !has_attached(&turn) {
            let [path] = &mentions.files[..] else { return Ok(None) };
            if !has_picture_name(path) || may_change || self.intent == Intent::Where {
                return Ok(None);
            }
            let result = self.call(FILESYSTEM, "read_media_file", json!({ "path": path })).await?;
            if result.status != CallStatus::Succeeded {
                return self.end_with(self.trouble(&result)).map(Some);
            }
        }
        self.wants_change = false;
        self.answer().await.map(Some)
    }
}
