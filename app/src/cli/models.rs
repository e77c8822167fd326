//! `levpro setup` and `levpro models`.

use std::io::{IsTerminal, stderr};
use std::sync::{Arc, Mutex, Once};

use indicatif::{ProgressBar, ProgressStyle};
use levpro_catalog::Size;
use levpro_catalog::models::{EMBEDDER, Fit, InstalledModel};
use levpro_runtime::{
    Command, Error, Event, Host, ModelChoice, ModelsOverview, Progress, Response, Secret, Subscription,
};

use super::events::time_left;
use super::terminal::{note, say, table};

#[derive(clap::Args)]
pub(super) struct SetupArgs {
    /// Install the catalog's packages only
    #[arg(long)]
    no_model: bool,
}

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Show the installed models, those that can be downloaded, and other apps' models
    List,
    /// Download a model; an interrupted download resumes
    Pull {
        /// Without it, the recommended model
        #[arg(value_name = "ID|REPO[:FILE]")]
        model: Option<String>,
    },
    /// Choose the model for the window and for `ask`
    Use {
        /// With --endpoint, the name of its model
        #[arg(value_name = "ID|FILE", required_unless_present = "endpoint")]
        model: Option<String>,
        /// An OpenAI-compatible URL that ends in /v1; a key in LEVPRO_API_KEY is saved with it
        #[arg(long, value_name = "URL")]
        endpoint: Option<String>,
    },
    /// Delete a downloaded model
    Remove { id: String },
}

/// A package that fails to install does not keep the model from being fetched.
pub(super) async fn setup(host: &Arc<Host>, args: SetupArgs) -> Result<(), Error> {
    let packages = call_with_progress::<()>(host, Command::InstallPackages).await;
    let model = if args.no_model { Ok(()) } else { ensure_model(host).await };
    if let (Err(error), Err(_)) = (&packages, &model) {
        note(format!("error: {error}"));
    }
    if model.is_ok() && !args.no_model {
        read_ahead(host, None).await;
    }
    model.and(packages).inspect(|()| say("Setup is complete."))
}

async fn ensure_model(host: &Arc<Host>) -> Result<(), Error> {
    if let Ok(name) = host.call::<String>(Command::CheckModel).await {
        say(format!("The model is {name}."));
        // Words alone serve a search, so setup does not fail for this.
        if let Err(error) =
            call_with_progress::<InstalledModel>(host, Command::PullModel(Some(EMBEDDER.id.into()))).await
        {
            note(format!("note: Search will go by words alone. {error}"));
        }
        return Ok(());
    }
    let model: InstalledModel = call_with_progress(host, Command::PullModel(None)).await?;
    say(format!("The model is {}.", model.name));
    host.call(Command::UseModel { choice: ModelChoice::Local(model.id), api_key: None }).await
}

/// A failure costs only time, which the first message then takes.
async fn read_ahead(host: &Arc<Host>, model: Option<ModelChoice>) {
    let (line, announced) = (ProgressBar::new_spinner(), Once::new());
    let subscription = Subscription::new(move |event| match event {
        Event::ReadingAhead(Some(left)) => {
            announced.call_once(|| {
                note("Preparing the model, so that the first answer is quick. This is done once.")
            });
            line.set_message(time_left(left));
        }
        Event::ReadingAhead(None) => line.finish_and_clear(),
        _ => {}
    });
    host.subscribe(&subscription);
    if let Err(error) = host.call::<()>(Command::ReadAhead(model)).await {
        note(format!("note: The model was not prepared. {error}"));
    }
}

pub(super) async fn run(host: &Arc<Host>, action: Action) -> Result<(), Error> {
    match action {
        Action::List => list(host).await?,
        Action::Pull { model } => {
            let model: InstalledModel = call_with_progress(host, Command::PullModel(model)).await?;
            say(model.path.display());
            if model.id != EMBEDDER.id && Fit::of(model.bytes) != Fit::TooLarge {
                read_ahead(host, Some(ModelChoice::Local(model.id))).await;
            }
        }
        Action::Use { model, endpoint: Some(url) } => {
            let api_key = std::env::var("LEVPRO_API_KEY").ok().and_then(|key| Secret::new(&key));
            host.execute(Command::UseModel { choice: ModelChoice::Endpoint { url, model }, api_key }).await?;
        }
        Action::Use { model, endpoint: None } => {
            let choice = ModelChoice::Local(model.unwrap_or_default());
            host.execute(Command::UseModel { choice, api_key: None }).await?;
        }
        Action::Remove { id } => host.call(Command::RemoveModel(id)).await?,
    }
    Ok(())
}

async fn list(host: &Arc<Host>) -> Result<(), Error> {
    let models: ModelsOverview = host.call(Command::ListModels).await?;
    let chosen = super::settings(host).await?.model;
    let mut rows: Vec<(String, Option<u64>, String)> = Vec::new();
    rows.extend(
        models.installed.iter().map(|model| (model.id.clone(), Some(model.bytes), "installed".to_owned())),
    );
    for (model, fit) in
        models.listed.iter().filter(|(model, _)| models.installed.iter().all(|here| here.id != model.id))
    {
        let remark = match fit {
            _ if *model == models.recommended => "recommended",
            Fit::Comfortable => "fits",
            Fit::Tight => "a tight fit",
            Fit::TooLarge => "too large for this machine",
        };
        rows.push((
            model.id.to_owned(),
            Some(model.bytes),
            format!("not downloaded, {remark}, {}", model.licence),
        ));
    }
    let state = if models.has_embedder { "installed" } else { "not downloaded" };
    rows.push((
        EMBEDDER.id.to_owned(),
        Some(EMBEDDER.bytes),
        format!("{state}, for search by meaning, {}", EMBEDDER.licence),
    ));
    rows.extend(models.found.iter().map(|model| {
        let way = model.endpoint.map(|url| {
            let command = ["levpro", "models", "use", "--endpoint", url, &model.name].map(str::to_owned);
            format!(", which alone can run it: {}", levpro_catalog::join_words(&command))
        });
        let remark = format!("from {}{}", model.app, way.unwrap_or_default());
        (model.path.display().to_string(), Some(model.bytes), remark)
    }));

    let chosen = chosen.map(|(ModelChoice::Local(name) | ModelChoice::Endpoint { url: name, .. })| name);
    if let Some(name) = chosen.as_ref().filter(|name| rows.iter().all(|(id, ..)| id != *name)) {
        rows.insert(0, (name.clone(), None, "in use".to_owned()));
    }
    table(rows.into_iter().map(|(id, bytes, remark)| {
        let mark = if Some(&id) == chosen.as_ref() { "*" } else { "" };
        [mark.to_owned(), id, bytes.map(|bytes| Size(bytes).to_string()).unwrap_or_default(), remark]
    }));
    Ok(())
}

async fn call_with_progress<T>(host: &Arc<Host>, command: Command) -> Result<T, Error>
where
    T: TryFrom<Response, Error = Error>,
{
    let display = Mutex::new(progress_display());
    let subscription = Subscription::new(move |event| {
        if let Event::PullProgress(progress) | Event::InstallProgress(progress) = event
            && let Ok(mut display) = display.lock()
        {
            display(progress);
        }
    });
    host.subscribe(&subscription);
    host.call(command).await
}

/// A bar on a terminal; elsewhere a line for each step and each tenth of it.
fn progress_display() -> impl FnMut(Progress) + Send {
    let (mut shown_step, mut shown_tenth, mut bar) = (String::new(), 0, ProgressBar::hidden());
    move |progress| {
        let step = progress.to_string();
        if step != shown_step {
            bar.finish_and_clear();
            note(&step);
            (shown_step, shown_tenth, bar) = (step, 0, new_bar(&progress));
        }
        let Some((done, total)) = progress.position() else { return };
        bar.set_length(total);
        bar.set_position(done);
        let tenth = done.saturating_mul(10) / total.max(1);
        if tenth > shown_tenth && total > 1 << 20 && !stderr().is_terminal() {
            shown_tenth = tenth;
            note(format!("  {}%", tenth * 10));
        }
    }
}

fn new_bar(progress: &Progress) -> ProgressBar {
    let template = match progress {
        Progress::Downloading { .. } => "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
        _ if progress.position().is_some() => "{wide_bar} {percent}%",
        _ => return ProgressBar::hidden(),
    };
    ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}

pub(super) async fn transcribe(host: &Arc<Host>) -> Result<super::Status, Error> {
    let base64 = std::io::read_to_string(std::io::stdin()).unwrap_or_default().into();
    let page = levpro_runtime::Image { mime_type: "image/png".to_owned(), base64 };
    say(host.call::<String>(Command::Transcribe(page)).await?);
    Ok(super::Status::Done)
}
