//! What every owner is given: the machine, the settings, and the way to the front end.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use levpro_catalog::DataFolder;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Error;
use crate::clock::{Clock, SystemClock};
use crate::events::Events;
use crate::parser::Parser;
use crate::settings::SettingsFile;
use crate::web::{Resolver, SystemResolver};

#[derive(Clone)]
pub struct Options {
    pub data_folder: DataFolder,
    /// The `levpro` executable, which is also the inference worker and the bundled servers.
    pub executable: PathBuf,
    /// Whether a [`crate::Runtime`] installs the catalog's missing packages when it starts.
    pub install_packages: bool,
    pub clock: Arc<dyn Clock>,
    /// The user's home, which is searched for other apps' models and is opened only once confirmed.
    pub home: Option<PathBuf>,
    /// Finds the hosts of web pages.
    pub resolver: Arc<dyn Resolver>,
    /// Laid over this process's environment for the servers and agents that it starts.
    pub server_environment: BTreeMap<String, String>,
}

impl Options {
    pub fn new(data_folder: DataFolder, executable: PathBuf) -> Self {
        Self {
            data_folder,
            executable,
            install_packages: false,
            clock: Arc::new(SystemClock),
            home: dirs::home_dir(),
            resolver: Arc::new(SystemResolver),
            server_environment: BTreeMap::new(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Environment {
    pub(crate) data: DataFolder,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) executable: PathBuf,
    pub(crate) home: Option<PathBuf>,
    pub(crate) resolver: Arc<dyn Resolver>,
    pub(crate) settings: SettingsFile,
    pub(crate) events: Events,
    /// The host waits for these when it closes.
    pub(crate) tasks: TaskTracker,
    pub(crate) closing: CancellationToken,
}

impl Environment {
    pub(crate) fn new(options: &Options, events: Events) -> Self {
        Self {
            data: options.data_folder.clone(),
            clock: options.clock.clone(),
            executable: options.executable.clone(),
            home: options.home.clone(),
            resolver: options.resolver.clone(),
            settings: SettingsFile::new(options.data_folder.clone(), events.clone()),
            events,
            tasks: TaskTracker::new(),
            closing: CancellationToken::new(),
        }
    }

    pub(crate) fn parser(&self) -> Parser {
        Parser { executable: self.executable.clone(), data_folder: Some(self.data.root().to_owned()) }
    }

    /// Runs beside later commands, until it ends or the host closes. A failure is reported.
    pub(crate) fn spawn(&self, work: impl Future<Output = Result<(), Error>> + Send + 'static) {
        let (events, closing) = (self.events.clone(), self.closing.clone());
        self.tasks.spawn(async move {
            if let Some(outcome) = closing.run_until_cancelled(work).await {
                events.report(outcome);
            }
        });
    }
}
