//! The client that `scripts/conformance` hands to the MCP conformance suite.
//!
//! It only plays the user and the model. It adds the server by the form, signs in, and has a turn call its tools,
//! through the same commands and events as the window.

use std::env;
use std::sync::mpsc;

use levpro_runtime::{
    Answer, Ask, ChatId, Command, DataFolder, Error, Event, ModelChoice, Options, QuestionKind, Response,
    Runtime, Secret, ServerForm, ServerOverview, ServerState, TurnEvent,
};
use levpro_tests::{Reply, ScriptedModel, levpro_path};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ID: &str = "suite";
/// The suite's stand-in for a published client metadata document.
const METADATA_URL: &str = "https://conformance-test.local/client-metadata.json";

struct User {
    runtime: Runtime,
    events: mpsc::Receiver<Event>,
    server: ServerOverview,
}

fn main() -> Result<()> {
    let context: Value =
        env::var("MCP_CONFORMANCE_CONTEXT").map_or(Ok(Value::Null), |text| serde_json::from_str(&text))?;
    let has_metadata = env::var("MCP_CONFORMANCE_SCENARIO")? == "auth/basic-cimd";
    let form = ServerForm {
        name: ID.to_owned(),
        target: env::args().next_back().ok_or("give the server's URL")?,
        client_id: context["client_id"]
            .as_str()
            .or(has_metadata.then_some(METADATA_URL))
            .unwrap_or_default()
            .to_owned(),
        client_secret: context["client_secret"].as_str().and_then(Secret::new),
        ..ServerForm::default()
    };
    let home = tempfile::tempdir()?;
    let options = Options { home: None, ..Options::new(DataFolder::open(home.path())?, levpro_path()) };
    let (sender, events) = mpsc::channel();
    let runtime = Runtime::start(options, move |event| drop(sender.send(event)))?;
    let mut user = User { runtime, events, server: ServerOverview::default() };

    user.perform(Command::SaveServer { id: None, form: Box::new(form) })??;
    // A server that wants a sign-in fails its first test.
    user.perform(Command::TestServer(ID.to_owned()))?.ok();
    if user.server.state == ServerState::NeedsSignIn {
        user.perform(Command::SignIn(ID.to_owned()))?.ok();
    }
    user.call_tools(&context["toolCalls"])?;
    user.open_prompts_and_resources()
}

impl User {
    /// The calls that the scenario names, or else one of each tool.
    fn call_tools(&mut self, named: &Value) -> Result<()> {
        let arguments =
            |tool: &str| if tool == "add_numbers" { json!({ "a": 2, "b": 3 }) } else { json!({}) };
        let each = self
            .server
            .tools
            .iter()
            .map(|tool| json!({ "name": tool.name, "arguments": arguments(&tool.name) }));
        let calls = named.as_array().cloned().unwrap_or_else(|| each.collect());
        if calls.is_empty() {
            return Ok(());
        }
        let reply = calls.iter().fold(Reply::default(), |reply, call| {
            reply.and_call(
                &format!("mcp_{ID}_{}", call["name"].as_str().unwrap_or_default()),
                call["arguments"].clone(),
            )
        });
        let model = ScriptedModel::start();
        model.reply(reply).reply(Reply::text("Done."));
        let mut ask = Ask::message(ChatId::random(), None, "Call the tools.");
        ask.overrides.model = Some(ModelChoice::Endpoint { url: model.url().to_owned(), model: None });
        ask.overrides.allowed_servers = [ID.to_owned()].into();
        ask.overrides.servers = Some([ID.to_owned()].into());
        self.perform(Command::Ask(Box::new(ask)))??;
        Ok(())
    }

    fn open_prompts_and_resources(&mut self) -> Result<()> {
        for prompt in self.server.prompts.clone() {
            self.perform(Command::GetPrompt {
                server: ID.to_owned(),
                name: prompt.name,
                arguments: [].into(),
            })?
            .ok();
        }
        if self.server.has_resources
            && let Response::Resources(resources) = self.perform(Command::ListResources(ID.to_owned()))??
        {
            for resource in resources {
                self.perform(Command::ReadResource { server: ID.to_owned(), uri: resource.uri })?.ok();
            }
        }
        Ok(())
    }

    /// Agrees to whatever is asked, until the command or its turn ends.
    fn perform(&mut self, command: Command) -> Result<std::result::Result<Response, Error>> {
        let starts_turn = matches!(command, Command::Ask(_));
        let id = self.runtime.send(command);
        loop {
            match self.events.recv()? {
                Event::Servers(all) => {
                    self.server = all.into_iter().find(|server| server.id == ID).unwrap_or_default()
                }
                Event::SignInPage { url, .. } => browse(&url)?,
                Event::Turn { event: TurnEvent::QuestionAsked(question), .. } => {
                    self.runtime
                        .send(Command::Answer { call: question.call, answer: Answer::Accept([].into()) });
                    if let QuestionKind::Link(url) = question.kind {
                        browse(&url)?;
                    }
                }
                Event::Turn {
                    event: event @ (TurnEvent::CallFinished { .. } | TurnEvent::Notice(_)),
                    ..
                } => eprintln!("{event:?}"),
                Event::Failed(error) => return Err(error.into()),
                Event::Answered { request, result } if request == id && (!starts_turn || result.is_err()) => {
                    eprintln!("{result:?}");
                    return Ok(result);
                }
                Event::Turn { event: TurnEvent::Done(_), .. } => return Ok(Ok(Response::Done)),
                _ => {}
            }
        }
    }
}

fn browse(url: &str) -> Result<()> {
    let tasks = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let client = levpro_catalog::http_client()?;
    tasks.block_on(async { client.get(url).send().await })?;
    Ok(())
}
