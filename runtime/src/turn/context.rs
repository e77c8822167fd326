//! Gives the model a view of the folder with each message.

use std::sync::Arc;

use super::prepare::TurnContext;
use crate::folder::{Budget, Folder, Kind, Needs};
use crate::model::Model;
use crate::{Error, Notice, Stage, TurnEvent};

/// For a model that chooses its own calls. On a processor, each token is a wait.
const LOCAL: Budget = Budget { map: 120, files: 400, passages: 300 };
const ENDPOINT: Budget = Budget { map: 400, files: 1600, passages: 800 };

impl TurnContext<'_> {
    pub(super) fn shows_folder(&self) -> bool {
        self.selection.root.is_project && self.model.may_see_folder(&self.settings)
    }

    /// The folder's names and, where it may be shown, its content. A failed index costs only the search.
    pub(super) async fn look_at_folder(&self) -> Result<Arc<Folder>, Error> {
        let reader = self.runner.projects.folder_reader(&self.selection.root);
        if self.shows_folder() {
            self.recorder.emit(TurnEvent::Stage(Stage::SearchingFolder));
            let earlier = self.earlier.last().map_or("", |turn| &turn.message.text);
            match reader.search(&self.message, earlier).await {
                Ok(folder) => return Ok(Arc::new(folder)),
                Err(error) => self.notify(Notice::FolderNotSearched { cause: error.message }),
            }
        }
        let mut folder = reader.list(&self.message).await?;
        // A message that names no file is about the table that was attached last.
        if folder.mentions.files.is_empty() {
            let is_table = |path: &String| Kind::of(path) == Kind::Table && folder.listing.has_file(path);
            let latest = self.attached_files().pop().filter(is_table);
            folder.mentions.files.extend(latest);
        }
        Ok(Arc::new(folder))
    }

    /// The chat's attachments that lie in its sandbox, oldest first.
    pub(super) fn attached_files(&self) -> Vec<String> {
        let turn = self.recorder.turn();
        let attachments = self.earlier.iter().chain([&turn]).flat_map(|turn| &turn.message.attachments);
        attachments.filter_map(|attachment| attachment.path.clone()).collect()
    }

    /// Records the context, which the prompt then takes from the turn. Returns its text.
    pub(super) async fn give_context(&self, folder: &Arc<Folder>, mut needs: Needs) -> Result<String, Error> {
        let Budget { map, files, passages } = needs.budget;
        let (wanted, room) = (map + files + passages, self.context_size() / 4);
        if wanted > room {
            let cut = |tokens| tokens * room / wanted;
            needs.budget = Budget { map: cut(map), files: cut(files), passages: cut(passages) };
        }
        let context = folder.context(needs).await?;
        let text = context.text.clone();
        if !text.is_empty() {
            self.recorder.emit(TurnEvent::Context(context));
        }
        if folder.unread() > 0 {
            self.notify(Notice::IndexBehind { files: folder.unread() });
        }
        if self.earlier.is_empty() && folder.unread_scans() > 0 {
            self.notify(Notice::ScansUnread { files: folder.unread_scans() });
        }
        if folder.is_searched() && folder.listing.is_cut && self.earlier.is_empty() {
            self.notify(Notice::FolderTooLarge { files: folder.listing.files.len() });
        }
        Ok(text)
    }

    /// For a model that is not led, and so may want any of it.
    pub(super) async fn give_whole_context(&self) -> Result<(), Error> {
        if self.shows_folder() {
            let budget = if matches!(self.model, Model::Local(_)) { LOCAL } else { ENDPOINT };
            self.give_context(&self.look_at_folder().await?, Needs { budget, ..Needs::default() }).await?;
        }
        Ok(())
    }
}
