//! `run_command`, and `job` for the commands that outlast their call.

mod job;
mod launch;
mod output;
mod recording;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use levpro_workspace::jail::Ending;
use levpro_workspace::process::Signal;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use self::job::{End, Job};
use self::launch::{Launch, Shells};
use self::recording::Recording;
use crate::files::Files;
use crate::resources::Publisher;
use crate::server::{Call, ToolError, ToolResult, text};
use crate::wording::{clipped, lines};

/// How long a call waits for a command.
const PATIENCE: Duration = Duration::from_secs(10);
/// A job that has printed something and then nothing for this long has said what it had to.
const LULL: Duration = Duration::from_secs(1);
const REPORT_INTERVAL: Duration = Duration::from_millis(200);
const MAX_RUNNING: usize = 16;
const MAX_REMEMBERED: usize = 50;

pub(super) struct Terminal {
    files: Arc<Files>,
    shells: Mutex<Shells>,
    jobs: Mutex<BTreeMap<usize, Arc<Job>>>,
    published: Publisher,
}

impl Terminal {
    pub(super) fn new(files: Arc<Files>, published: Publisher) -> Self {
        Self { files, shells: Mutex::default(), jobs: Mutex::default(), published }
    }

    /// If the call is cancelled, the job is dropped and so stopped.
    pub(super) async fn run(self: &Arc<Self>, call: &Call) -> ToolResult {
        let workspace = &self.files.workspace;
        let launch = Launch::read(workspace, &call.arguments)?;
        if self.running().await.len() >= MAX_RUNNING {
            return Err(ToolError::Failed(format!(
                "{MAX_RUNNING} jobs are running. Kill one with the job tool first."
            )));
        }
        let recording = Recording::start(&self.files, call).await?;
        let jailed = launch.spawn(workspace, &mut *self.shells.lock().await)?;
        let job = Job::start(launch.command.clone(), jailed, launch.time_limit, recording);
        follow(&job, call, None).await;
        if job.is_running() {
            let job = Arc::new(job);
            return report(&job, self.adopt(job.clone()).await, |_| None);
        }
        report(&job, 0, |output| launch.advice(workspace, output))
    }

    pub(super) async fn manage(&self, call: &Call) -> ToolResult {
        let action = call.arguments.text("action")?.trim().to_lowercase();
        if action == "list" {
            return text(self.listing().await);
        }
        let (id, job) = self.find(call.arguments.count("id")?).await?;
        match action.as_str() {
            "read" => {}
            "write" => write(&job, call.arguments.optional_text("text")?)?,
            "interrupt" => job.signal(Signal::Interrupt),
            "kill" => job.signal(Signal::Terminate),
            _ => {
                return Err(ToolError::Usage(
                    "\"action\" must be list, read, write, interrupt or kill.".into(),
                ));
            }
        }
        follow(&job, call, (action != "kill").then_some(LULL)).await;
        self.publish().await;
        report(&job, id, |_| None)
    }

    /// Gently, and then by force.
    pub(super) async fn stop_all(&self) {
        let running = self.running().await;
        for (_, job) in running.iter() {
            job.signal(Signal::Terminate);
        }
        for (_, job) in running {
            job.ended().await;
        }
    }

    async fn adopt(self: &Arc<Self>, job: Arc<Job>) -> usize {
        let mut jobs = self.jobs.lock().await;
        let id = jobs.last_key_value().map_or(1, |(last, _)| last + 1);
        jobs.retain(|known, job| job.is_running() || id - known < MAX_REMEMBERED);
        jobs.insert(id, job.clone());
        drop(jobs);

        let (terminal, mut state) = (self.clone(), job.state.subscribe());
        self.publish().await;
        tokio::spawn(async move {
            while job.is_running() && state.changed().await.is_ok() {
                sleep(REPORT_INTERVAL).await;
                terminal.publish().await;
            }
            terminal.publish().await;
        });
        id
    }

    async fn running(&self) -> Vec<(usize, Arc<Job>)> {
        self.jobs
            .lock()
            .await
            .iter()
            .filter(|(_, job)| job.is_running())
            .map(|(id, job)| (*id, job.clone()))
            .collect()
    }

    async fn publish(&self) {
        let describe = |(id, job): (usize, Arc<Job>)| json!({"id": id, "command": job.command, "output": job.state.borrow().recent_output()});
        let running = self.running().await.into_iter().map(describe).collect();
        self.published.change(|published| *published = running);
    }

    /// With no id: the only job that is running, or if none is, the latest.
    async fn find(&self, id: Option<usize>) -> Result<(usize, Arc<Job>), ToolError> {
        let running = self.running().await;
        let jobs = self.jobs.lock().await.clone();
        let id = id.or(match &running[..] {
            [] => jobs.keys().last().copied(),
            [(only, _)] => Some(*only),
            _ => None,
        });
        match id.and_then(|id| Some((id, jobs.get(&id)?.clone()))) {
            Some(found) => Ok(found),
            None => Err(ToolError::Failed(format!("Give the id of a job.\n{}", self.listing().await))),
        }
    }

    async fn listing(&self) -> String {
        let jobs = self.jobs.lock().await;
        let entries = jobs.iter().map(|(id, job)| {
            let state = match job.state.borrow().end {
                None => format!("running for {} s", job.started.elapsed().as_secs()),
                Some(End::Ran(Ending::Exited(status))) => format!("exit status {status}"),
                Some(_) => "stopped".to_owned(),
            };
            format!("Job {id} ({state}): {}", clipped(job.command.lines().next().unwrap_or_default()))
        });
        if jobs.is_empty() { "There are no jobs.".to_owned() } else { lines(entries) }
    }
}

/// A line end is added where it is missing. No text, or Ctrl-D, closes the input.
fn write(job: &Job, text: Option<String>) -> Result<(), ToolError> {
    let line =
        text.filter(|text| text != "\x04").map(|text| if text.ends_with('\n') { text } else { text + "\n" });
    if job.is_running() && job.write(line) {
        Ok(())
    } else {
        Err(ToolError::Failed("That job takes no more input. Use action read to see its output.".into()))
    }
}

/// Reports output as it comes, until the job ends, patience runs out, or there is a `lull` after some.
async fn follow(job: &Job, call: &Call, lull: Option<Duration>) {
    let (began, mut reported, mut last_output) = (Instant::now(), 0, Instant::now());
    while timeout(REPORT_INTERVAL, job.ended()).await.is_err() && began.elapsed() < PATIENCE {
        let printed = job.state.borrow().printed;
        if printed > reported {
            let output = job.state.borrow().recent_output();
            call.report(printed, output).await;
            (reported, last_output) = (printed, Instant::now());
        } else if !job.state.borrow().unread.is_empty()
            && lull.is_some_and(|lull| last_output.elapsed() >= lull)
        {
            break;
        }
    }
}

fn report(job: &Job, id: usize, advise: impl FnOnce(&str) -> Option<&'static str>) -> ToolResult {
    let end = job.state.borrow().end;
    let output = job.take_output();
    let status = match end {
        None => format!(
            "Still running after {} s, as job {id}. Call job with action read for more output, write if it waits for input, or kill.",
            job.started.elapsed().as_secs()
        ),
        Some(End::Stopped) => "The job was stopped.".to_owned(),
        Some(End::Ran(Ending::Exited(status))) => format!("Exit status {status}."),
        Some(End::Ran(Ending::OutOfTime)) => {
            format!("Timed out: stopped after {} s. Pass a larger timeout_s.", job.time_limit.as_secs())
        }
        Some(End::Ran(Ending::TooMuchOutput)) => {
            "Stopped for too much output. Filter it, or send it to a file.".to_owned()
        }
    };
    if matches!(end, None | Some(End::Stopped | End::Ran(Ending::Exited(0)))) {
        return text(lines([output, status]));
    }
    let advice = advise(&output).unwrap_or_default();
    Ok(CallToolResult::error(vec![ContentBlock::text(lines([&output, &status, advice]))]))
}
