//! Finds the session that a turn goes on with, or begins one, and sets its model and mode.

use super::{AgentTurn, request};
use crate::acp::{AgentProcess, Audience, Lease, Request};
use crate::servers::Sharing;
use crate::store::SessionRecord;
use crate::{AgentRun, Error, Notice, Turn, TurnEvent, TurnId};

/// How the session came to be.
enum Start {
    Running,
    Reloaded,
    /// With the reason, if an earlier one was wanted.
    New(Option<String>),
}

impl AgentTurn<'_> {
    pub(super) async fn open_session<'a>(
        &self,
        lease: &'a mut Lease,
    ) -> Result<(&'a mut AgentProcess, Request), Error> {
        let earlier = self.runner.store.ancestors(&self.recorder.id)?;
        let sharing = self
            .runner
            .servers
            .sharing(&self.root, &self.workspace.root().join(&self.folder), &self.request.options)
            .await?;
        let record = self.record_to_continue(&earlier, &sharing)?;
        let (process, start) = self.connect(lease, record.as_ref().map_err(Clone::clone), &sharing).await?;

        let is_new = matches!(start, Start::New(_));
        let default_model = match record {
            Ok(record) if !is_new => record.default_model,
            _ => process.offer.models.current.clone(),
        };
        let mut run = self.configure(process, default_model.as_deref()).await?;
        run.reloaded = matches!(start, Start::Reloaded);
        let record = SessionRecord {
            agent: self.agent.name.clone(),
            session: process.session.clone(),
            folder: self.choice.folder.clone(),
            servers: sharing.digest,
            last_turn: self.recorder.id.clone(),
            default_model,
        };
        self.runner.store.save_session(&self.key, &record)?;
        self.emit(TurnEvent::AgentStarted(run));
        if let Start::New(Some(cause)) = start {
            self.notify(Notice::NewAgentSession { agent: self.agent.title.clone(), cause });
        }

        // What the user said to the local model or to another agent is not this one's to read.
        let is_own = |turn: &&Turn| turn.agent_run().is_some_and(|run| run.agent == self.agent.name);
        let earlier: Vec<Turn> = earlier.iter().filter(|turn| is_new && is_own(turn)).cloned().collect();
        let files =
            self.request.delegation.as_ref().map(|delegation| delegation.files.clone()).unwrap_or_default();
        Ok((process, Request { files, ..request::of(&self.recorder.turn(), &earlier) }))
    }

    /// The error says why there is none, where the user would expect one.
    fn record_to_continue(
        &self,
        earlier: &[Turn],
        sharing: &Sharing,
    ) -> Result<Result<SessionRecord, Option<String>>, Error> {
        let delegation = self.request.delegation.as_ref();
        let is_continued = self.recorder.turn().agent_run().is_some();
        if !delegation.map_or(!earlier.is_empty() || is_continued, |delegation| delegation.continues_session)
        {
            return Ok(Err(None));
        }
        // A turn that failed before it reached the agent leaves the session where it was.
        let previous = earlier.iter().rfind(|turn| turn.agent_run().is_some() || !turn.reply().is_empty());
        let follows = |last_turn: &TurnId| {
            last_turn == &self.recorder.id || previous.is_some_and(|turn| turn.id == *last_turn)
        };
        let cause = match self.runner.store.session(&self.key)? {
            None if delegation.is_some() => "There was none to continue.",
            None if previous.is_none() => return Ok(Err(None)),
            None => "It is not shown what others said in this chat.",
            Some(record) if record.agent != self.agent.name => "The earlier one was another agent's.",
            Some(record) if record.folder != self.choice.folder => "The earlier one was in another folder.",
            Some(record) if record.servers != sharing.digest => "The list of servers has changed.",
            Some(record) if delegation.is_none() && !follows(&record.last_turn) => {
                "The chat has taken another course since."
            }
            Some(record) => return Ok(Ok(record)),
        };
        Ok(Err(Some(cause.to_owned())))
    }

    async fn connect<'a>(
        &self,
        lease: &'a mut Lease,
        wanted: Result<&SessionRecord, Option<String>>,
        sharing: &Sharing,
    ) -> Result<(&'a mut AgentProcess, Start), Error> {
        // Another host may have gone on with the session, and this process would not know of that.
        let is_current = |process: &mut AgentProcess| {
            wanted.as_ref().is_ok_and(|record| {
                record.session == process.session && process.last_turn.as_ref() == Some(&record.last_turn)
            })
        };
        if let Some(process) = lease.process.take_if(is_current) {
            return Ok((lease.process.insert(process), Start::Running));
        }
        lease.vacate().await;
        let launch = self
            .runner
            .agents
            .launch(
                &self.agent,
                self.workspace.root().join(&self.folder).components().collect(),
                &self.preferences,
            )
            .await?;
        let process = lease.process.insert(AgentProcess::spawn(&launch).await?);
        process.greet(&launch).await?;
        let cause = match wanted {
            Ok(record) => match process.load_session(&record.session, &sharing.servers).await? {
                Ok(()) => return Ok((process, Start::Reloaded)),
                Err(cause) => Some(cause),
            },
            Err(cause) => cause,
        };
        let unsupported = process.begin_session(&sharing.servers).await?;
        sharing.left_out.iter().cloned().chain(unsupported).for_each(|notice| self.notify(notice));
        Ok((process, Start::New(cause)))
    }

    async fn configure(
        &self,
        process: &mut AgentProcess,
        default_model: Option<&str>,
    ) -> Result<AgentRun, Error> {
        let (requested_model, model_source) =
            self.preferences.model_for(&self.agent.name, self.choice.model.as_deref());
        match requested_model.as_deref().or(default_model.filter(|model| process.offers_model(model))) {
            Some(_) if process.offer.models.options.is_empty() => {
                self.notify(Notice::NoModelChoice { agent: self.agent.title.clone() })
            }
            Some(model) => process.choose_model(model).await?,
            None => {}
        }
        if let Some(mode) = self.choice.mode.as_deref().or(process.offer.more_careful_mode()) {
            process.choose_mode(mode).await?;
        }
        process.last_turn = Some(self.recorder.id.clone());
        Ok(AgentRun {
            agent: self.agent.name.clone(),
            session: process.session.clone(),
            model: process.offer.models.current.clone(),
            mode: process.offer.modes.current.clone(),
            servers: process.servers.clone(),
            requested_model,
            model_source,
            ..AgentRun::default()
        })
    }
}
