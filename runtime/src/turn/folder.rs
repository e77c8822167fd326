//! Gives the model a view of the folder with each message.

use std::sync::Arc;

use super::context::TurnContext;
use super::model::TurnModel;
use crate::folder::{Budget, Folder, Kind, Needs};
use crate::{Error, Notice, Stage, TurnEvent};

/// For a model that chooses its own calls. On a processor, each token is a wait.
const LOCAL: Budget = Budget { map: 120, files: 400, passages: 300 };
const ENDPOINT: Budget = Budget { map: 400, files: 1600, passages: 800 };

fn shows_folder(cx: &TurnContext<'_>, model: &TurnModel<'_>) -> bool {
    cx.root.is_project && model.may_see_folder()
}

/// The folder's names and, where it may be shown, its content. A failed index costs only the search.
pub(super) async fn look(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    message: &str,
) -> Result<Arc<Folder>, Error> {
    let reader = cx.runner.projects.folder_reader(&cx.root);
    if shows_folder(cx, model) {
        cx.recorder.emit(TurnEvent::Stage(Stage::SearchingFolder));
        let earlier = cx.earlier.last().map_or("", |turn| &turn.message.text);
        match reader.search(message, earlier).await {
            Ok(folder) => return Ok(Arc::new(folder)),
            Err(error) => cx.notify(Notice::FolderNotSearched { cause: error.message }),
        }
    }
    let mut folder = reader.list(message).await?;
    // A message that names no file is about the table that was attached last.
    if folder.mentions.files.is_empty() {
        let is_table = |path: &String| Kind::of(path) == Kind::Table && folder.listing.has_file(path);
        let latest = cx.attached_files().pop().filter(is_table);
        folder.mentions.files.extend(latest);
    }
    Ok(Arc::new(folder))
}

/// Records the context, which the prompt then takes from the turn. Returns its text.
pub(super) async fn give_context(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    folder: &Arc<Folder>,
    mut needs: Needs,
) -> Result<String, Error> {
    let Budget { map, files, passages } = needs.budget;
    let (wanted, room) = (map + files + passages, model.context_size() / 4);
    if wanted > room {
        let cut = |tokens| tokens * room / wanted;
        needs.budget = Budget { map: cut(map), files: cut(files), passages: cut(passages) };
    }
    let context = folder.context(needs).await?;
    let text = context.text.clone();
    if !text.is_empty() {
        cx.recorder.emit(TurnEvent::Context(context));
    }
    if folder.unread() > 0 {
        cx.notify(Notice::IndexBehind { files: folder.unread() });
    }
    if cx.earlier.is_empty() && folder.unread_scans() > 0 {
        cx.notify(Notice::ScansUnread { files: folder.unread_scans() });
    }
    if folder.is_searched() && folder.listing.is_cut && cx.earlier.is_empty() {
        cx.notify(Notice::FolderTooLarge { files: folder.listing.files.len() });
    }
    Ok(text)
}

/// For a model that is not led, and so may want any of it.
pub(super) async fn give_whole_context(cx: &TurnContext<'_>, model: &TurnModel<'_>) -> Result<(), Error> {
    if shows_folder(cx, model) {
        let budget = if model.is_local() { LOCAL } else { ENDPOINT };
        give_context(cx, model, &look(cx, model, &cx.message).await?, Needs { budget, ..Needs::default() })
            .await?;
    }
    Ok(())
}
