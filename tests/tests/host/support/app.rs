//! The runtime as the window uses it, on a clock that the test moves.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use levpro_runtime::{
    ApprovalRequest, Ask, CallStatus, Chat, ChatId, Command, DataFolder, Decision, Entry, Error, Event,
    ModelChoice, Notice, Options, RequestId, Response, Runtime, Turn, TurnEvent,
};
use levpro_tests::{ManualClock, levpro_path};

use super::{CONTEXT7_URL, PATIENCE, Stage};

pub(crate) struct App {
    pub(crate) clock: Arc<ManualClock>,
    /// Every event that was waited for or passed over.
    pub(crate) seen: Vec<Event>,
    runtime: Runtime,
    events: mpsc::Receiver<Event>,
}

impl Stage {
    pub(crate) fn app(&self) -> App {
        self.app_with(&[])
    }

    pub(crate) fn app_with(&self, environment: &[(&str, &str)]) -> App {
        self.app_spawning(levpro_path(), environment)
    }

    /// `executable` is started as the worker and as the bundled servers.
    pub(crate) fn app_spawning(&self, executable: PathBuf, environment: &[(&str, &str)]) -> App {
        let clock = ManualClock::new();
        let defaults = [("HOME", self.home.to_str().unwrap()), (CONTEXT7_URL, self.model.url())];
        let options = Options {
            clock: clock.clone(),
            resolver: Arc::new(levpro_tests::LoopbackResolver),
            home: Some(self.home.clone()),
            server_environment: defaults
                .iter()
                .chain(environment)
                .map(|(name, value)| ((*name).into(), (*value).into()))
                .collect(),
            ..Options::new(DataFolder::open(&self.data).unwrap(), executable)
        };
        let (sender, events) = mpsc::channel();
        let runtime = Runtime::start(options, move |event| drop(sender.send(event))).unwrap();
        let choice = ModelChoice::Endpoint { url: self.model.url().to_owned(), model: None };
        runtime.send(Command::UseModel { choice, api_key: None });
        App { clock, seen: Vec::new(), runtime, events }
    }
}

impl App {
    pub(crate) fn send(&self, command: Command) -> RequestId {
        self.runtime.send(command)
    }

    /// Returns once the command has been carried out.
    #[track_caller]
    pub(crate) fn run(&mut self, command: Command) {
        self.execute(command).unwrap()
    }

    #[track_caller]
    pub(crate) fn execute<T: TryFrom<Response, Error = Error>>(
        &mut self,
        command: Command,
    ) -> Result<T, Error> {
        let request = self.send(command);
        self.answer_to(request)?.try_into()
    }

    #[track_caller]
    pub(crate) fn answer_to(&mut self, id: RequestId) -> Result<Response, Error> {
        let pick = |event: &Event| match event {
            Event::Answered { request, result } if *request == id => Some(result.clone()),
            _ => None,
        };
        match self.seen.iter().find_map(pick) {
            Some(result) => result,
            None => self.wait(pick),
        }
    }

    #[track_caller]
    pub(crate) fn wait<T>(&mut self, mut pick: impl FnMut(&Event) -> Option<T>) -> T {
        loop {
            let event = self
                .events
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("no such event: {:#?}", self.seen));
            let picked = pick(&event);
            assert!(
                picked.is_some()
                    || !matches!(event, Event::Failed(_) | Event::Answered { result: Err(_), .. }),
                "{event:?}"
            );
            self.seen.push(event);
            if let Some(picked) = picked {
                return picked;
            }
        }
    }

    pub(crate) fn wait_in_turn<T>(&mut self, mut pick: impl FnMut(&TurnEvent) -> Option<T>) -> T {
        self.wait(|event| if let Event::Turn { event, .. } = event { pick(event) } else { None })
    }

    pub(crate) fn wait_for_text(&mut self) {
        self.wait_in_turn(|event| matches!(event, TurnEvent::Text(_)).then_some(()));
    }

    /// A whole turn in a new chat, in which nothing may ask for approval.
    pub(crate) fn ask(&mut self, project: Option<&Path>, text: &str) -> (ChatId, Turn) {
        let chat = self.start(project, text);
        (chat, self.finish())
    }

    pub(crate) fn ask_in(&mut self, chat: &ChatId, text: &str) -> Turn {
        self.submit(Ask::message(chat.clone(), None, text));
        self.finish()
    }

    pub(crate) fn start(&mut self, project: Option<&Path>, text: &str) -> ChatId {
        let chat = ChatId::random();
        self.submit(Ask::message(chat.clone(), project.map(Path::to_owned), text));
        chat
    }

    pub(crate) fn submit(&self, ask: Ask) {
        self.send(Command::Ask(Box::new(ask)));
    }

    /// Waits for the next question, and answers it.
    pub(crate) fn decide(&mut self, decision: Decision) -> ApprovalRequest {
        let request = self.wait_in_turn(|event| match event {
            TurnEvent::ApprovalNeeded(request) => Some(request.clone()),
            TurnEvent::Done(_) => panic!("the turn ended without asking"),
            _ => None,
        });
        self.send(Command::Decide { call: request.call.clone(), decision });
        request
    }

    /// Waits for the next turn to end, and builds it from its events as the window does.
    pub(crate) fn finish(&mut self) -> Turn {
        let id = self.wait(|event| match event {
            Event::Turn { event: TurnEvent::ApprovalNeeded(request), .. } => panic!("asked {request:?}"),
            Event::Turn { turn, event: TurnEvent::Done(_), .. } => Some(turn.clone()),
            _ => None,
        });
        let mut built: Option<Turn> = None;
        for event in &self.seen {
            match event {
                Event::TurnStarted { turn, .. } if turn.id == id => built = Some(*turn.clone()),
                Event::Turn { turn, event, .. } if *turn == id => built.as_mut().unwrap().apply(event),
                _ => {}
            }
        }
        built.unwrap()
    }

    pub(crate) fn open(&mut self, command: Command) -> Chat {
        self.send(command);
        self.wait(|event| if let Event::ChatOpened(chat) = event { Some(*chat.clone()) } else { None })
    }

    /// What each restart so far stopped.
    pub(crate) fn restarts(&self) -> Vec<Vec<String>> {
        let stopped = |event: &Event| {
            if let Event::CoreRestarted { stopped, .. } = event { Some(stopped.clone()) } else { None }
        };
        self.seen.iter().filter_map(stopped).collect()
    }

    pub(crate) fn wait_for_restarts(&mut self, count: usize) {
        while self.restarts().len() < count {
            self.wait(|event| matches!(event, Event::CoreRestarted { .. }).then_some(()));
        }
    }
}

pub(crate) fn results(turn: &Turn) -> Vec<(CallStatus, &str)> {
    turn.calls()
        .map(|call| call.result.as_ref().unwrap())
        .map(|result| (result.status, result.text.trim()))
        .collect()
}

pub(crate) fn notices(turn: &Turn) -> Vec<Notice> {
    turn.entries
        .iter()
        .filter_map(|entry| if let Entry::Notice(notice) = entry { Some(notice.clone()) } else { None })
        .collect()
}
