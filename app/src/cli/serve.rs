//! `levpro serve`: the local API, until it is interrupted.

use std::sync::Arc;

use levpro_runtime::{Command, Error, Host, Serving};

use super::Status;
use super::terminal::{note, say};

#[derive(clap::Args)]
pub(super) struct Args {
    /// On 127.0.0.1; 0 takes a free one [default: 5387]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// A GGUF file or an installed model
    #[arg(long, value_name = "FILE|ID")]
    model: Option<String>,
}

pub(super) async fn run(host: &Arc<Host>, Args { port, model }: Args) -> Result<Status, Error> {
    let serving: Serving = host.call(Command::Serve { port, model }).await?;
    say(&serving.url);
    if std::env::var("LEVPRO_SERVE_KEY").is_ok_and(|key| key.trim() == serving.key()) {
        note("The key is that of LEVPRO_SERVE_KEY. Ctrl-C stops the server.");
    } else {
        note(format!(
            "Key: {}\nFor a client's shell:\n  {}\nCtrl-C stops the server.",
            serving.key(),
            serving.shell_line()
        ));
    }
    std::future::pending().await
}
