//! A server's state as JSON resources, to which clients of both protocol generations can subscribe.

use std::collections::{BTreeMap, HashMap};

use rmcp::model::{Resource, ResourceContents, ResourceUpdatedNotificationParam};
use rmcp::service::SubscriptionContext;
use rmcp::{ErrorData, Peer, RoleServer};
use serde_json::Value;
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;

const SCHEME: &str = "levpro://";
const JSON: &str = "application/json";

/// Sets one resource's value.
#[derive(Clone)]
pub(crate) struct Publisher(watch::Sender<Value>);

impl Publisher {
    pub(crate) fn change(&self, change: impl FnOnce(&mut Value)) {
        self.0.send_if_modified(|value| {
            let before = value.clone();
            change(value);
            *value != before
        });
    }
}

#[derive(Default)]
pub(crate) struct Resources {
    by_uri: BTreeMap<String, Publisher>,
    /// Of the older generation, by URI. Dropping a set ends its task.
    subscriptions: Mutex<HashMap<String, JoinSet<()>>>,
}

impl Resources {
    /// Adds `levpro://<name>`, an empty list at first.
    pub(crate) fn add(&mut self, name: &str) -> Publisher {
        let publisher = Publisher(watch::Sender::new(Value::Array(Vec::new())));
        self.by_uri.insert(format!("{SCHEME}{name}"), publisher.clone());
        publisher
    }

    pub(crate) fn list(&self) -> Vec<Resource> {
        let describe = |uri: &String| Resource::new(uri, uri.trim_start_matches(SCHEME)).with_mime_type(JSON);
        self.by_uri.keys().map(describe).collect()
    }

    pub(crate) fn read(&self, uri: &str) -> Result<ResourceContents, ErrorData> {
        Ok(ResourceContents::text(self.watch(uri)?.borrow().to_string(), uri).with_mime_type(JSON))
    }

    pub(crate) async fn subscribe(&self, uri: String, client: Peer<RoleServer>) -> Result<(), ErrorData> {
        let (mut changes, mut task) = (self.watch(&uri)?, JoinSet::new());
        let update = ResourceUpdatedNotificationParam::new(&uri);
        task.spawn(async move {
            while changes.changed().await.is_ok()
                && client.notify_resource_updated(update.clone()).await.is_ok()
            {}
        });
        self.subscriptions.lock().await.insert(uri, task);
        Ok(())
    }

    pub(crate) async fn unsubscribe(&self, uri: &str) {
        self.subscriptions.lock().await.remove(uri);
    }

    /// Serves a subscription of the newer generation until the client ends it.
    pub(crate) async fn listen(&self, context: SubscriptionContext) {
        let mut tasks = JoinSet::new();
        for uri in context.accepted().resource_subscriptions.clone().unwrap_or_default() {
            let (Ok(mut changes), client) = (self.watch(&uri), context.sink().clone()) else { continue };
            tasks.spawn(async move {
                while changes.changed().await.is_ok() && client.notify_resource_updated(&uri).await.is_ok() {}
            });
        }
        context.cancelled().await;
    }

    fn watch(&self, uri: &str) -> Result<watch::Receiver<Value>, ErrorData> {
        let unknown = || ErrorData::resource_not_found(format!("There is no resource {uri}."), None);
        Ok(self.by_uri.get(uri).ok_or_else(unknown)?.0.subscribe())
    }
}
