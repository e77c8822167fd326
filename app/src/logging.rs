//! The host's log: one file a day in the data folder, kept for a week.

use levpro_runtime::DataFolder;
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const DAYS_KEPT: usize = 7;

/// A log that cannot be opened is no reason not to run.
pub(crate) fn start(data: &DataFolder) {
    if std::fs::create_dir_all(data.logs()).is_err() {
        return;
    }
    let builder = RollingFileAppender::builder().rotation(Rotation::DAILY).max_log_files(DAYS_KEPT);
    let Ok(file) = builder.filename_prefix("levpro").filename_suffix("log").build(data.logs()) else {
        return;
    };
    let level = std::env::var("LEVPRO_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::INFO);
    // Below warnings, libraries log whole requests, keys included.
    let filter = Targets::new().with_default(Level::WARN).with_target("levpro", level);
    let _ = tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(file))
        .with(filter)
        .try_init();
}
