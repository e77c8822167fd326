//! The runtime's values in the user's language.

use std::path::Path;

use chrono::{DateTime, Datelike, FixedOffset, Local, NaiveDate, Utc};
use levpro_catalog::Progress;
use levpro_runtime::{
    AddedModel, AgentOption, ExportFormat, Mode, ModelChoice, Notice, Outlook, Stage, Stock, Theme,
};

use super::causes::translated;
use super::i18n::Language;
use super::state::State;
use super::transcript::describe_call;
use super::widgets::Icon;
use crate::time_left::TimeLeft;

/// Below this, a model writes more slowly than people read.
const SLOW_TOKENS_PER_SECOND: f32 = 5.0;

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// With the home folder as `~`.
pub(crate) fn short_path(path: &Path) -> String {
    // A container may have the root for its home.
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(inside) => Path::new("~").join(inside).display().to_string(),
        None => path.display().to_string(),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub(crate) fn decimal(value: f64, places: usize) -> String {
    let number = format!("{value:.places$}");
    if Language::current() == Language::Russian { number.replace('.', ",") } else { number }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes as f64 / 1e6 {
        megabytes @ 0.001..0.95 => t!("megabytes", amount = decimal(megabytes.max(0.1), 1)),
        megabytes @ ..999.5 => t!("megabytes", amount = decimal(megabytes, 0)),
        megabytes => t!("gigabytes", amount = decimal(megabytes / 1e3, 1)),
    }
}

pub(crate) fn duration(milliseconds: u64) -> String {
    match milliseconds {
        ..1000 => t!("milliseconds", amount = milliseconds),
        _ => t!("seconds", amount = decimal(milliseconds as f64 / 1e3, 1)),
    }
}

/// With the year only if it is not this one.
pub(crate) fn day(date: NaiveDate) -> String {
    let pattern = match (Language::current(), date.year() == Local::now().year()) {
        (Language::English, true) => "%b %-d",
        (Language::English, false) => "%b %-d, %Y",
        (Language::Russian, true) => "%d.%m",
        (Language::Russian, false) => "%d.%m.%Y",
    };
    date.format(pattern).to_string()
}

/// With the day unless it is today.
pub(crate) fn moment(time: DateTime<FixedOffset>) -> String {
    let (date, clock) = (time.date_naive(), time.format("%H:%M"));
    if date == Local::now().date_naive() { clock.to_string() } else { format!("{}, {clock}", day(date)) }
}

/// The time of day if it is today, and else the day.
pub(crate) fn when(time: DateTime<Utc>) -> String {
    let time = time.with_timezone(&Local);
    if time.date_naive() == Local::now().date_naive() {
        moment(time.fixed_offset())
    } else {
        day(time.date_naive())
    }
}

pub(crate) fn export(format: ExportFormat) -> String {
    match format {
        ExportFormat::Docx => t!("export-docx"),
        ExportFormat::Pdf => t!("export-pdf"),
        ExportFormat::Markdown => t!("export-markdown"),
        ExportFormat::Json => t!("export-json"),
    }
}

/// Its name, what it is, and what clearing it costs.
pub(crate) fn stock(stock: Stock) -> (String, String, String) {
    match stock {
        Stock::Models => (t!("page-models"), t!("stock-models-about"), t!("stock-models-loss")),
        Stock::Cache => (t!("stock-cache"), t!("stock-cache-about"), t!("stock-cache-loss")),
        Stock::Index => (t!("stock-index"), t!("stock-index-about"), t!("stock-index-loss")),
        Stock::Journals => (t!("stock-journals"), t!("stock-journals-about"), t!("stock-journals-loss")),
        Stock::Sandboxes => (t!("stock-sandboxes"), t!("stock-sandboxes-about"), t!("stock-sandboxes-loss")),
    }
}

/// Its speed on this machine, and what it can do.
pub(crate) fn outlook(outlook: &Outlook) -> String {
    let speed = outlook.tokens_per_second.map(|speed| {
        let amount = decimal(speed.into(), usize::from(speed < 2.0));
        if speed < SLOW_TOKENS_PER_SECOND {
            t!("speed-slow", amount = amount)
        } else {
            t!("speed", amount = amount)
        }
    });
    let tools = outlook.is_tool_trained.map(|has| if has { t!("has-tools") } else { t!("no-tools") });
    let vision = if outlook.has_vision { t!("has-vision") } else { t!("no-vision") };
    Vec::from_iter(speed.into_iter().chain(tools).chain([vision])).join(" · ")
}

pub(crate) fn theme(theme: Theme) -> (Icon, String) {
    match theme {
        Theme::System => (Icon::SunMoon, t!("theme-system")),
        Theme::Light => (Icon::Sun, t!("theme-light")),
        Theme::Dark => (Icon::Moon, t!("theme-dark")),
    }
}

/// Its icon, its name and what it may do.
pub(crate) fn mode(mode: Mode) -> (Icon, String, String) {
    match mode {
        Mode::Assistant => (Icon::Sparkles, t!("assistant"), t!("assistant-about")),
        Mode::Planner => (Icon::ListChecks, t!("planner"), t!("planner-about")),
    }
}

/// Its name and what it is for. Agents, and servers that the user added, speak for themselves.
pub(crate) fn server(state: &State, id: &str) -> (String, String) {
    match id {
        "filesystem" => (t!("server-filesystem"), t!("server-filesystem-about")),
        "code-sandbox" => (t!("server-sandbox"), t!("server-sandbox-about")),
        "documents" => (t!("server-documents"), t!("server-documents-about")),
        "code" => (t!("server-code"), t!("server-code-about")),
        "context7" => ("Context7".to_owned(), t!("server-context7-about")),
        "web" => (t!("server-web"), t!("server-web-about")),
        "delegate" => (t!("server-delegate"), t!("server-delegate-about")),
        _ => match state.servers.iter().find(|server| server.id == id) {
            Some(server) => (server.name.clone(), server.description.clone()),
            None => (state.agent(id).map_or(id, |agent| &agent.title).to_owned(), String::new()),
        },
    }
}

/// The name of an agent's model or mode.
pub(crate) fn agent_option(options: &[AgentOption], id: &str) -> String {
    options.iter().find(|option| option.id == id).map_or(id, |option| &option.name).to_owned()
}

pub(crate) fn host(url: &str) -> &str {
    url.split('/').nth(2).unwrap_or(url)
}

/// An endpoint for which no model was named uses the first that it lists.
pub(crate) fn with_model_named(state: &State, choice: &ModelChoice) -> ModelChoice {
    let ModelChoice::Endpoint { url, model: None } = choice else { return choice.clone() };
    let first = |added: &AddedModel| match added {
        AddedModel::Endpoint { url: own, models } if own == url => models.first().cloned(),
        _ => None,
    };
    ModelChoice::Endpoint { url: url.clone(), model: state.settings.added.iter().find_map(first) }
}

pub(crate) fn model(state: &State, choice: &ModelChoice) -> String {
    match &with_model_named(state, choice) {
        ModelChoice::Endpoint { model: Some(model), .. } => model.clone(),
        ModelChoice::Endpoint { url, .. } => host(url).to_owned(),
        ModelChoice::Local(id) => {
            let known = state.models.as_ref().and_then(|models| {
                let installed =
                    models.installed.iter().find(|model| model.id == *id || model.path == Path::new(id));
                let found = models.found.iter().find(|model| model.path == Path::new(id));
                installed.map(|model| &model.name).or(found.map(|model| &model.name)).cloned()
            });
            known.unwrap_or_else(|| file_name(Path::new(id)).trim_end_matches(".gguf").to_owned())
        }
    }
}

pub(crate) fn stage(stage: &Stage) -> String {
    match stage {
        Stage::Queued => t!("stage-queued"),
        Stage::LoadingModel => t!("stage-loading"),
        Stage::Routing => t!("stage-routing"),
        Stage::SearchingFolder => t!("stage-searching"),
        Stage::StartingServers => t!("stage-starting"),
        Stage::StartingAgent => t!("stage-starting-agent"),
        Stage::AgentWorking => t!("stage-agent-working"),
        Stage::Reading { left: None } => t!("stage-reading"),
        Stage::Reading { left: Some(left) } => format!("{} {}", t!("stage-reading"), time_left(*left)),
        Stage::Working { done, total, left } => {
            let count = t!("stage-working", current = (done + 1), total = (*total));
            left.map_or_else(|| count.clone(), |left| format!("{count} {}", time_left(left)))
        }
        Stage::Writing => t!("stage-writing"),
        Stage::WritingCall { server, tool } => {
            t!("stage-writing-call", action = describe_call(server, tool, &serde_json::Value::Null).0)
        }
    }
}

pub(crate) fn time_left(left: std::time::Duration) -> String {
    match TimeLeft::of(left) {
        TimeLeft::Seconds(seconds) => t!("seconds-left", seconds = seconds),
        TimeLeft::Minutes(minutes) => t!("minutes-left", minutes = minutes),
    }
}

pub(crate) fn progress(progress: &Progress) -> String {
    match progress {
        Progress::Waiting { name } => t!("pull-waiting", name = name.as_str()),
        Progress::Downloading { file, .. } => t!("pull-downloading", name = file.as_str()),
        Progress::Retrying { host, wait } => {
            t!("pull-retrying", host = host.as_str(), seconds = wait.as_secs())
        }
        Progress::Verifying { file, .. } => t!("pull-verifying", name = file.as_str()),
        Progress::Converting { file, .. } => t!("pull-converting", name = file.as_str()),
        Progress::Installing { name } | Progress::FallingBack { instead: name, .. } => {
            t!("pull-installing", name = name.as_str())
        }
    }
}

pub(crate) fn notice(notice: &Notice) -> String {
    match notice {
        Notice::RoutingFailed { cause } => t!("notice-routing", cause = translated(cause)),
        Notice::ServerUnavailable { server, cause } => {
            t!("notice-server", server = server.as_str(), cause = translated(cause))
        }
        Notice::ServerAdopted { server } => t!("notice-adopted", server = server.as_str()),
        Notice::FileSetAside { path } => t!("notice-set-aside", path = short_path(path)),
        Notice::CommentsSetAside { path } => t!("notice-comments-set-aside", path = short_path(path)),
        Notice::SandboxKept { path } => t!("notice-sandbox-kept", path = short_path(path)),
        Notice::SettingsSetAside { path, cause } => {
            t!("notice-settings", path = short_path(path), cause = translated(cause))
        }
        Notice::ChatsSalvaged { path, chats } => {
            t!("notice-salvaged", path = short_path(path), chats = (*chats))
        }
        Notice::InstructionsUnreadable { cause } => t!("notice-instructions", cause = translated(cause)),
        Notice::ToolUseEnded => t!("notice-tools-ended"),
        Notice::Compacted { turns } => t!("notice-compacted", turns = (*turns)),
        Notice::ResultsDropped => t!("notice-results-dropped"),
        Notice::CallsSkipped { count } => t!("notice-calls-skipped", count = (*count)),
        Notice::RunawayReply => t!("notice-runaway"),
        Notice::NothingChanged => t!("notice-nothing-changed"),
        Notice::IndexBehind { files } => t!("notice-index-behind", files = (*files)),
        Notice::FolderTooLarge { files } => t!("notice-folder-too-large", files = (*files)),
        Notice::FolderNotSearched { cause } => t!("notice-not-searched", cause = translated(cause)),
        Notice::ReadInPart { path } => t!("notice-read-in-part", path = path.as_str()),
        Notice::AttachmentInParts { name, parts } => {
            t!("notice-parts", name = name.as_str(), parts = (*parts))
        }
        Notice::TableAsFile { name } => t!("notice-table", name = name.as_str()),
        Notice::ToolsRefused => t!("notice-tools-refused"),
        Notice::ParameterRefused { name } => t!("notice-parameter-refused", name = name.as_str()),
        Notice::PromptCut { tokens } => t!("notice-prompt-cut", tokens = (*tokens)),
        Notice::ImageUnseen { name } => t!("notice-image", name = name.as_str()),
        Notice::ImageDescribed { name, by, text } => t!(
            "notice-described",
            name = name.as_str(),
            by = by.as_str(),
            text = levpro_runtime::clip(text, 300).replace('\n', " ")
        ),
        Notice::ScansUnread { files } => t!("notice-scans", files = (*files)),
        Notice::SkillUsed { name, .. } => t!("notice-skill", name = name.as_str()),
        Notice::Noted { note, is_for_all: true } => t!("notice-noted-all", note = note.as_str()),
        Notice::Noted { note, is_for_all: false } => t!("notice-noted", note = note.as_str()),
        Notice::NotesRecalled { notes } => t!("notice-recalled", notes = notes.join(" · ")),
        Notice::NoAnswer => t!("notice-no-answer"),
        Notice::GpuUnavailable => t!("notice-gpu"),
        Notice::NewAgentSession { agent, cause } => {
            t!("notice-new-session", agent = agent.as_str(), cause = translated(cause))
        }
        Notice::ServerNotShared { server, cause } => {
            t!("notice-not-shared", server = server.as_str(), cause = translated(cause))
        }
        Notice::ServersIgnored { agent } => t!("notice-servers-ignored", agent = agent.as_str()),
        Notice::NoModelChoice { agent } => t!("notice-no-model-choice", agent = agent.as_str()),
        Notice::AgentSays { agent, message } => format!("{agent}: {message}"),
        Notice::ScanCut { files } => t!("notice-scan-cut", files = (*files)),
        Notice::BeyondUndo { files } => t!("notice-beyond-undo", files = files.as_str()),
        Notice::ChangedInReadOnlyMode { agent } => t!("notice-changed-read-only", agent = agent.as_str()),
    }
}
