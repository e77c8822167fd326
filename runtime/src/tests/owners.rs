use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use levpro_catalog::DataFolder;
use tempfile::TempDir;

use crate::agents::Agents;
use crate::approvals::Approvals;
use crate::chats::Chats;
use crate::environment::{Environment, Options};
use crate::events::{Events, Topic};
use crate::model::Models;
use crate::projects::Projects;
use crate::servers::Servers;
use crate::store::Store;
use crate::sync::Locked;
use crate::{
    Ask, AttachmentSource, CallId, Chat, ChatId, ChatOptions, ChatSummary, Command, Decision, ErrorKind,
    Event, Host, Input, ModelChoice, ServerForm, Subscription, Turn, UserMessage,
};

struct Fixture {
    env: Environment,
    options: Options,
    changes: Arc<Mutex<Vec<Topic>>>,
    home: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let options = Options {
            home: Some(home.path().to_owned()),
            ..Options::new(DataFolder::open(home.path().join("data")).unwrap(), home.path().join("never-run"))
        };
        let changes = Arc::new(Mutex::new(Vec::new()));
        let recorded = changes.clone();
        let events = Events::new(move |topic| recorded.locked().push(topic));
        Self { env: Environment::new(&options, events), options, changes, home }
    }

    fn servers(&self) -> Arc<Servers> {
        Arc::new(Servers::new(self.env.clone(), &self.options))
    }

    fn agents(&self) -> Arc<Agents> {
        Arc::new(Agents::new(self.env.clone(), &self.options, self.servers()))
    }

    fn approvals(&self) -> Approvals {
        Approvals::new(self.env.clone(), self.servers(), self.agents())
    }

    fn library(&self) -> (Arc<Chats>, Projects) {
        let (env, store) = (self.env.clone(), Arc::new(Store::open(&self.env.data).unwrap().0));
        let models = Arc::new(Models::new(env.clone()));
        let chats = Arc::new(Chats::new(env.clone(), store.clone(), self.servers(), models, self.agents()));
        (chats.clone(), Projects::new(env, store, self.servers(), chats))
    }

    fn folder(&self, name: &str) -> PathBuf {
        let path = self.home.path().join(name);
        std::fs::create_dir(&path).unwrap();
        path.canonicalize().unwrap()
    }

    fn was_told_of(&self, topic: Topic) -> bool {
        std::mem::take(&mut *self.changes.locked()).contains(&topic)
    }
}

fn form(name: &str, command: &str) -> ServerForm {
    ServerForm { name: name.into(), target: command.into(), ..ServerForm::default() }
}

#[tokio::test]
async fn a_server_is_added_once_and_one_that_is_always_on_stays_on() {
    let fixture = Fixture::new();
    let servers = fixture.servers();
    let id = servers.save(None, &form("Notes", "notes-server")).unwrap();
    assert!(fixture.was_told_of(Topic::Servers) && servers.find(&id).is_ok());
    assert!(servers.save(None, &form("Notes", "other")).unwrap_err().message.contains("already"));
    assert!(servers.enable("filesystem", false).unwrap_err().message.contains("always on"));
    servers.remove(&id).unwrap();
    assert!(servers.find(&id).is_err());
}

#[tokio::test]
async fn a_model_is_lent_to_one_request_at_a_time() {
    let fixture = Fixture::new();
    let (models, settings) = (Models::new(fixture.env.clone()), fixture.env.settings.read().unwrap());
    assert_eq!(models.choice(&settings, None).unwrap_err().kind, ErrorKind::NoModel);
    // With its model named, an endpoint is not contacted until it is asked for a reply.
    let choice = ModelChoice::Endpoint { url: "http://model.invalid/v1".into(), model: Some("any".into()) };
    let model = models.get(&settings, Some(&choice)).await.unwrap();
    let first = models.lease(&model).await.unwrap();
    assert!(models.is_in_use() && models.lease(&model).now_or_never().is_none());
    drop(first);
    assert!(models.lease(&model).now_or_never().is_some());
}

#[tokio::test]
async fn an_agent_takes_no_servers_name_and_a_host_too_far_down_starts_none() {
    let mut fixture = Fixture::new();
    let agents = fixture.agents();
    assert!(agents.add("filesystem", "bot").unwrap_err().message.contains("taken"));
    assert_eq!(agents.add(" Bot ", "bot --acp").unwrap(), "bot");
    let preferences = fixture.env.settings.read().unwrap().preferences.agents;
    assert!(preferences.default.as_deref() == Some("bot") && agents.check_depth(&preferences).is_ok());

    fixture.options.server_environment = BTreeMap::from([("LEVPRO_CHILD_DEPTH".into(), "9".into())]);
    assert!(fixture.agents().check_depth(&preferences).is_err());
}

#[tokio::test]
async fn a_decision_reaches_only_its_own_call_and_a_grant_lapses_with_the_command() {
    let fixture = Fixture::new();
    let (approvals, servers) = (fixture.approvals(), fixture.servers());
    let (call, other) = (CallId::random(), CallId::random());
    let mut answer = approvals.open_question(call.clone());
    approvals.decide(&other, Decision::Always);
    assert!(answer.try_recv().is_err());
    approvals.decide(&call, Decision::Once);
    assert_eq!(answer.try_recv(), Ok(Decision::Once));

    let id = servers.save(None, &form("Notes", "notes-server")).unwrap();
    let is_granted = || fixture.env.settings.read().unwrap().has_granted(&servers.find(&id).unwrap());
    approvals.grant(&id).unwrap();
    assert!(fixture.was_told_of(Topic::Settings) && is_granted());
    servers.save(Some(&id), &form("Notes", "another-server")).unwrap();
    assert!(!is_granted());
}

#[tokio::test]
async fn a_project_is_removed_without_its_files_and_the_home_folder_needs_confirming() {
    let fixture = Fixture::new();
    let ((_, projects), folder) = (fixture.library(), fixture.folder("notes"));
    assert!(projects.add(fixture.home.path(), false).unwrap_err().message.contains("home folder"));
    projects.add(&folder, false).unwrap();
    projects.write_instructions(&folder, "Be brief.").unwrap();
    projects.remove(&folder).await.unwrap();
    assert!(fixture.was_told_of(Topic::Library) && projects.list().unwrap().is_empty());
    assert_eq!(projects.read_instructions(&folder).unwrap(), "Be brief.");
}

#[tokio::test]
async fn a_chat_is_renamed_found_and_deleted() {
    let fixture = Fixture::new();
    let (chats, _) = fixture.library();
    let (id, now) = (ChatId::random(), fixture.env.clock.now());
    let summary = ChatSummary {
        id: id.clone(),
        title: "Old".into(),
        project: None,
        parent: None,
        is_pinned: false,
        updated_at: now,
    };
    let message = UserMessage { text: "About ferries".into(), attachments: Vec::new(), sent_at: now.into() };
    let chat = Chat { summary, options: ChatOptions::default(), turns: vec![Turn::new(message)] };
    Store::open(&fixture.env.data).unwrap().0.add_last_turn(&chat).unwrap();

    assert!(chats.rename(&id, " ").is_err());
    chats.rename(&id, " New ").unwrap();
    assert_eq!(chats.get(id.as_str()).unwrap().summary.title, "New");
    assert_eq!(chats.search("ferries").unwrap().len(), 1);
    chats.delete(&id).await.unwrap();
    assert!(chats.list().unwrap().is_empty() && chats.search("ferries").unwrap().is_empty());
}

/// On this one thread, nothing runs between the two commands.
#[tokio::test]
async fn stop_does_not_wait_for_an_attachment_to_be_read() {
    let fixture = Fixture::new();
    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let subscription = Subscription::new(move |event| drop(sender.send(event)));
    let host = Host::open(fixture.options.clone(), &subscription).unwrap();
    let mut ask = Ask::message(ChatId::random(), None, "");
    let attachments = vec![AttachmentSource::Bytes { name: "a.txt".into(), bytes: b"Text".to_vec() }];
    ask.input = Input::Message { text: "Read it".into(), attachments };
    let chat = ask.chat.clone();
    host.submit(Command::Ask(Box::new(ask)).into()).await;
    host.submit(Command::Stop(chat).into()).await;
    let refusal = loop {
        if let Event::Answered { result: Err(error), .. } = events.recv().await.unwrap() {
            break error;
        }
    };
    assert!(refusal.message.contains("stopped"), "{refusal}");
    assert!(host.call::<Vec<ChatSummary>>(Command::ListChats).await.unwrap().is_empty());
}
