//! `levpro route`: which servers a task needs.

use std::sync::Arc;

use levpro_runtime::{Command, Error, ErrorKind, Host, ModelChoice, RoutedServers};

use super::events::route_json;
use super::terminal::{next_line, say};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The task, or - to read a task a line from standard input
    #[arg(required = true)]
    task: Vec<String>,
    #[command(flatten)]
    model: ModelArgs,
    /// Print a route event for each task
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct ModelArgs {
    /// A GGUF file or an installed model; with --endpoint or an agent, the name of its model
    #[arg(long, value_name = "FILE|ID")]
    model: Option<String>,
    /// An OpenAI-compatible URL that ends in /v1; its key is read from LEVPRO_API_KEY
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
}

impl ModelArgs {
    pub(super) fn choice(&self) -> Option<ModelChoice> {
        match self.endpoint.clone() {
            Some(url) => Some(ModelChoice::Endpoint { url, model: self.model.clone() }),
            None => self.model.clone().map(ModelChoice::Local),
        }
    }
}

pub(super) async fn run(host: &Arc<Host>, args: Args) -> Result<(), Error> {
    let model = args.model.choice();
    let route = async |task: &str| {
        let route: RoutedServers =
            host.call(Command::Route { task: task.to_owned(), model: model.clone() }).await?;
        if args.json {
            say(route_json(&route.servers, route.cached, route.ms));
        } else if route.servers.is_empty() {
            say("none");
        } else {
            say(Vec::from_iter(route.servers).join(","));
        }
        Ok(())
    };
    if args.task != ["-"] {
        return route(&args.task.join(" ")).await;
    }
    while let Some(line) = next_line().await {
        let line = line.map_err(|error| {
            ErrorKind::BadRequest.because(format!("The tasks cannot be read: {error}. Save them as UTF-8."))
        })?;
        let task = line.trim_start_matches('\u{feff}').trim();
        if !task.is_empty() {
            route(task).await?;
        }
    }
    Ok(())
}
