//! Follows the jobs and language servers of each project's running `code` server.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Mutex, Weak};

use futures::StreamExt;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use super::Connection;
use crate::events::Events;
use crate::sync::Locked;
use crate::{AttachmentSource, CodeActivity, Event};

const JOBS: &str = "levpro://jobs";
const LANGUAGE_SERVERS: &str = "levpro://language-servers";

pub(crate) struct CodeServers {
    by_project: Mutex<HashMap<PathBuf, Followed>>,
    /// Held while resources are read, so that an older state cannot overwrite a newer one.
    reading: tokio::sync::Mutex<()>,
    events: Events,
    /// Told when a server's last job has ended, as it may then be stopped.
    idle: Arc<Notify>,
}

struct Followed {
    /// Weak, because a server stops when the pool lets go of it.
    connection: Weak<Connection>,
    activity: CodeActivity,
}

impl CodeServers {
    pub(crate) fn new(events: Events, idle: Arc<Notify>) -> Arc<Self> {
        Arc::new(Self { by_project: Mutex::default(), reading: tokio::sync::Mutex::default(), events, idle })
    }

    /// Reports the server's activity until it stops, or another takes its place.
    pub(crate) async fn follow(self: &Arc<Self>, project: &Path, connection: &Arc<Connection>) {
        let watching =
            tokio::try_join!(connection.watch_resource(JOBS), connection.watch_resource(LANGUAGE_SERVERS));
        let Ok((jobs, states)) = watching else { return };
        let (this, project, connection) = (self.clone(), project.to_owned(), Arc::downgrade(connection));
        let followed = Followed { connection: connection.clone(), activity: CodeActivity::default() };
        self.by_project.locked().insert(project.clone(), followed);
        tokio::spawn(async move {
            let mut changes = pin!(futures::stream::select(jobs, states));
            this.refresh(&project).await;
            while changes.next().await.is_some() {
                this.refresh(&project).await;
            }
            this.record(&project, &connection, CodeActivity::default());
        });
    }

    /// The project's server, if it has a running job.
    pub(crate) fn busy(&self, project: &Path) -> Option<Arc<Connection>> {
        let all = self.by_project.locked();
        all.get(project).filter(|followed| !followed.activity.jobs.is_empty())?.connection.upgrade()
    }

    /// Called after each call too, so that a new job is known before its turn ends.
    pub(crate) async fn refresh(&self, project: &Path) {
        let _reading = self.reading.lock().await;
        let Some(connection) =
            self.by_project.locked().get(project).and_then(|followed| followed.connection.upgrade())
        else {
            return;
        };
        let (jobs, language_servers) =
            tokio::join!(read(&connection, JOBS), read(&connection, LANGUAGE_SERVERS));
        let activity = CodeActivity {
            jobs: jobs.unwrap_or_default(),
            language_servers: language_servers.unwrap_or_default(),
        };
        self.record(project, &Arc::downgrade(&connection), activity);
    }

    pub(crate) fn announce(&self) {
        for (project, Followed { activity, .. }) in self.by_project.locked().iter() {
            self.events.emit(Event::CodeActivity { project: project.clone(), activity: activity.clone() });
        }
    }

    fn record(&self, project: &Path, connection: &Weak<Connection>, activity: CodeActivity) {
        let mut all = self.by_project.locked();
        let is_news = |followed: &&mut Followed| {
            followed.connection.ptr_eq(connection) && followed.activity != activity
        };
        let Some(followed) = all.get_mut(project).filter(is_news) else { return };
        if activity.jobs.is_empty() && !followed.activity.jobs.is_empty() {
            self.idle.notify_one();
        }
        followed.activity = activity.clone();
        self.events.emit(Event::CodeActivity { project: project.to_owned(), activity });
    }
}

/// `None` if the server has died.
async fn read<T: DeserializeOwned>(connection: &Connection, uri: &str) -> Option<T> {
    match connection.read_resource(uri).await.ok()?.first()? {
        AttachmentSource::Bytes { bytes, .. } => serde_json::from_slice(bytes).ok(),
        AttachmentSource::File(_) => None,
    }
}
