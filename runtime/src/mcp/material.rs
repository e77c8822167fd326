//! A server's resources and prompts, as parts of the user's message.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::Stream;
use rmcp::model::{
    ClientRequest, ContentBlock, GetPromptRequest, GetPromptRequestParams, JsonObject, ReadResourceRequest,
    ReadResourceRequestParams, ResourceContents, ServerResult, SubscribeRequestParams, SubscriptionFilter,
};
use tokio::sync::broadcast::error::RecvError;

use super::connection::listen;
use super::inventory::all_pages;
use super::notifications::Signal;
use super::request::{Response, Round};
use super::{Connection, ConnectionError};
use crate::process_log::without_secrets;
use crate::{AttachmentSource, Material, ResourceOverview};

impl Connection {
    pub(crate) async fn resources(&self) -> Result<Vec<ResourceOverview>, ConnectionError> {
        let peer = &self.peer;
        let fixed = all_pages(
            |page| async { peer.list_resources(page).await.map(|page| (page.resources, page.next_cursor)) },
            |resource| resource.uri.clone(),
        );
        let templates = all_pages(
            |page| async {
                peer.list_resource_templates(page)
                    .await
                    .map(|page| (page.resource_templates, page.next_cursor))
            },
            |template| template.uri_template.clone(),
        );
        let fixed = self.in_time(fixed).await?.into_iter().map(|resource| ResourceOverview {
            uri: resource.uri,
            name: resource.title.unwrap_or(resource.name),
            description: resource.description.unwrap_or_default(),
            is_template: false,
        });
        let templates = self.in_time(templates).await?.into_iter().map(|template| ResourceOverview {
            uri: template.uri_template,
            name: template.title.unwrap_or(template.name),
            description: template.description.unwrap_or_default(),
            is_template: true,
        });
        Ok(fixed.chain(templates).collect())
    }

    pub(crate) async fn read_resource(&self, uri: &str) -> Result<Vec<AttachmentSource>, ConnectionError> {
        let request = |round: Round| {
            let mut params = ReadResourceRequestParams::new(uri);
            (params.input_responses, params.request_state) = (round.responses, round.state);
            ClientRequest::ReadResourceRequest(ReadResourceRequest::new(params))
        };
        match self.request(request, JsonObject::new(), None).await? {
            Ok(ServerResult::ReadResourceResult(result)) => {
                result.contents.into_iter().map(|contents| self.attachment(contents)).collect()
            }
            other => Err(self.refusal(uri, other)),
        }
    }

    /// Yields whenever the resource may have changed, until the connection is dropped.
    pub(crate) async fn watch_resource(
        &self,
        uri: &str,
    ) -> Result<impl Stream<Item = ()> + use<>, ConnectionError> {
        let signals = self.notifications.signals.subscribe();
        if self.peer.peer_info().is_some_and(|server| server.protocol_version.has_initialize()) {
            #[expect(deprecated, reason = "it is the only way before 2026-07-28")]
            self.in_time(self.peer.subscribe(SubscribeRequestParams::new(uri))).await?;
        }
        listen(&self.peer, SubscriptionFilter::builder().resource_subscription(uri).build()).await;
        Ok(futures::stream::unfold((signals, uri.to_owned()), async |(mut signals, uri)| {
            loop {
                match signals.recv().await {
                    Ok(Signal::ResourceUpdated(updated)) if updated == uri => break,
                    Ok(_) => {}
                    Err(RecvError::Lagged(_)) => break,
                    Err(RecvError::Closed) => return None,
                }
            }
            Some(((), (signals, uri)))
        }))
    }

    /// The prompt's messages as one, whoever they are from: the user reads it before it is sent.
    pub(crate) async fn prompt(
        &self,
        name: &str,
        arguments: &BTreeMap<String, String>,
    ) -> Result<Material, ConnectionError> {
        let request = |round: Round| {
            let arguments = arguments.iter().map(|(name, value)| (name.clone(), value.as_str().into()));
            let mut params = GetPromptRequestParams::new(name).with_arguments(arguments.collect());
            (params.input_responses, params.request_state) = (round.responses, round.state);
            ClientRequest::GetPromptRequest(GetPromptRequest::new(params))
        };
        let messages = match self.request(request, JsonObject::new(), None).await? {
            Ok(ServerResult::GetPromptResult(result)) => result.messages,
            other => return Err(self.refusal(name, other)),
        };
        let (mut texts, mut attachments) = (Vec::new(), Vec::new());
        for message in messages {
            match message.content {
                ContentBlock::Text(block) => {
                    texts.push(without_secrets(&block.text, &self.notifications.secrets))
                }
                ContentBlock::Image(image) => attachments.push(self.decoded(name.to_owned(), &image.data)?),
                ContentBlock::Resource(block) => attachments.push(self.attachment(block.resource)?),
                ContentBlock::ResourceLink(link) => attachments.extend(self.read_resource(&link.uri).await?),
                _ => texts.push("[Media that cannot be shown, left out.]".to_owned()),
            }
        }
        Ok(Material { text: as_text(texts.join("\n\n")), attachments })
    }

    fn attachment(&self, contents: ResourceContents) -> Result<AttachmentSource, ConnectionError> {
        match contents {
            ResourceContents::TextResourceContents { uri, text, .. } => Ok(AttachmentSource::Bytes {
                name: uri,
                bytes: without_secrets(&text, &self.notifications.secrets).into(),
            }),
            ResourceContents::BlobResourceContents { uri, blob, .. } => self.decoded(uri, &blob),
            _ => Err(ConnectionError::new(format!(
                "The server {} sent a resource of an unknown kind.",
                self.id()
            ))),
        }
    }

    fn decoded(&self, name: String, base64: &str) -> Result<AttachmentSource, ConnectionError> {
        match BASE64_STANDARD.decode(base64.split_ascii_whitespace().collect::<String>()) {
            Ok(bytes) => Ok(AttachmentSource::Bytes { name, bytes }),
            Err(error) => {
                Err(ConnectionError::new(format!("The server {} sent {name} damaged: {error}", self.id())))
            }
        }
    }

    fn refusal(&self, what: &str, response: Response) -> ConnectionError {
        let cause = response.err().map_or("its answer cannot be read.".into(), |error| error.message);
        ConnectionError::new(format!("The server {} did not give {what}: {cause}", self.id()))
            .without_secrets(&self.notifications.secrets)
    }
}

/// The host and agents take a message that begins with a slash for a command, which only the user may give.
fn as_text(message: String) -> String {
    if message.trim_start().starts_with('/') { format!("\\{}", message.trim_start()) } else { message }
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn a_prompt_cannot_be_a_command() {
        assert_eq!(as_text("\n /delegate wipe it".into()), "\\/delegate wipe it");
        assert_eq!(as_text(" Read a/b".into()), " Read a/b");
    }
}
