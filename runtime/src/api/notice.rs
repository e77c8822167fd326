//! Things that the user should know, though nothing failed for good.

use std::path::PathBuf;

use levpro_prompts::hints::clip;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    #[error("Routing failed, so this turn keeps the chat's current servers. {cause}")]
    RoutingFailed { cause: String },
    #[error("The turn goes on without the server {server}. {cause}")]
    ServerUnavailable { server: String, cause: String },
    #[error(
        "The server {server} was found in mcp.json and kept, switched off. \
         To use it, run `levpro servers enable {server}`."
    )]
    ServerAdopted { server: String },
    #[error("A damaged file was set aside as {}, and a new one was started.", path.display())]
    FileSetAside { path: PathBuf },
    #[error("mcp.json is written anew for each task, so your version with comments was kept as {}.", path.display())]
    CommentsSetAside { path: PathBuf },
    #[error("{} was left in place, since it is not known to be LevPro's. Delete it yourself if you do not need it.", path.display())]
    SandboxKept { path: PathBuf },
    #[error("The settings had a fault ({cause}), so they were set aside as {}. What could be read is kept.", path.display())]
    SettingsSetAside { path: PathBuf, cause: String },
    #[error("The file of chats was damaged, and was set aside as {}. {chats} chat(s) could be read from it, perhaps in part.", path.display())]
    ChatsSalvaged { path: PathBuf, chats: usize },
    #[error("The project's instructions were left out. {cause}")]
    InstructionsUnreadable { cause: String },
    #[error("The model kept calling tools, so it was told to answer with what it has.")]
    ToolUseEnded,
    #[error("The model gave no answer. Try again, or put the request in other words.")]
    NoAnswer,
    #[error(
        "The chat outgrew the model's context, so the model sees only a summary of its first {turns} turn(s)."
    )]
    Compacted { turns: usize },
    #[error(
        "The chat is near the end of the model's context, so the model no longer sees its older results."
    )]
    ResultsDropped,
    #[error("A turn allows only so many calls, so {count} more were not run. Ask again to go on.")]
    CallsSkipped { count: usize },
    #[error("The reply kept repeating itself or would not end, so it was stopped.")]
    RunawayReply,
    #[error("No file was changed.")]
    NothingChanged,
    #[error(
        "{files} file(s) are not indexed yet, so they were not searched. Indexing goes on with each message."
    )]
    IndexBehind { files: usize },
    #[error("The folder is very large, so only {files} of its files are searched. Open a narrower one.")]
    FolderTooLarge { files: usize },
    #[error("The folder was not searched. {cause}")]
    FolderNotSearched { cause: String },
    #[error(
        "{path} is long, so the model read only part of it. Ask for a summary, or for every passage on a subject, to have all of it read."
    )]
    ReadInPart { path: String },
    #[error("{name} is too long for the model's context, so it is read in {parts} parts.")]
    AttachmentInParts { name: String, parts: usize },
    #[error(
        "{name} is a long table, so the model is shown its first rows, and works on the file for the rest."
    )]
    TableAsFile { name: String },
    #[error(
        "This model cannot see images, so {name} was left out. Choose one that can, or pull smolvlm-500m to describe them for it."
    )]
    ImageUnseen { name: String },
    #[error("This model cannot see, so {by} described {name} for it: {}", clip(text, 300).replace('\n', " "))]
    ImageDescribed { name: String, by: String, text: String },
    #[error(
        "{files} scanned file(s) have pages that are not recognised yet, and were not searched. `levpro index` reads them, given Tesseract or a model that sees."
    )]
    ScansUnread { files: usize },
    /// `instructions` is all that the model was told of it.
    #[error("The skill {name} is used.")]
    SkillUsed { name: String, instructions: String },
    #[error("Noted for {}: {note}", if *is_for_all { "all chats" } else { "this project" })]
    Noted { note: String, is_for_all: bool },
    #[error("From your notes: {}", notes.join(" · "))]
    NotesRecalled { notes: Vec<String> },
    #[error("This endpoint's model takes no tools, so it can only chat. Choose another to work on files.")]
    ToolsRefused,
    #[error("The endpoint refuses {name}, so that is left out of its requests.")]
    ParameterRefused { name: String },
    #[error(
        "The endpoint seems to have cut the prompt to {tokens} tokens, so the model saw only a part of it. \
         Give its server a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH)."
    )]
    PromptCut { tokens: u32 },
    #[error("The model could not start on the GPU, so it runs on the CPU.")]
    GpuUnavailable,
    #[error("{agent} starts a new session. {cause}")]
    NewAgentSession { agent: String, cause: String },
    #[error("The agent was not given the server {server}. {cause}")]
    ServerNotShared { server: String, cause: String },
    #[error("{agent} did not start the levpro server, so it may have ignored the servers that it was given.")]
    ServersIgnored { agent: String },
    #[error("{agent} offers no choice of model, so it uses its own.")]
    NoModelChoice { agent: String },
    #[error("{agent} says: {message}")]
    AgentSays { agent: String, message: String },
    #[error("Only {files} files of the folder were compared, so the list of changed files may lack some.")]
    ScanCut { files: u32 },
    #[error("There is no copy to undo these changes from: {files}")]
    BeyondUndo { files: String },
    #[error("Files changed although {agent} was only to read. Look them over, or undo the turn.")]
    ChangedInReadOnlyMode { agent: String },
}
