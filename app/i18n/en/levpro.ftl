## Words that many parts use

cancel = Cancel
save = Save
open = Open
close = Close
delete = Delete
remove = Remove
dismiss = Dismiss
try-again = Try again
optional = Optional
automatic = Auto
nothing-found = Nothing found
megabytes = { $amount } MB
gigabytes = { $amount } GB
milliseconds = { $amount } ms
seconds = { $amount } s
thousands = { $amount }k
tokens = { $count } tokens
amount-of = { $done } of { $total }

## Commands

new-chat = New chat
new-chat-in-project = New chat in this project
open-folder = Open folder
search-chats = Search chats
attach = Attach files
switch-agent = Switch between assistant and planner
regenerate = Regenerate the reply
rename-chat = Rename chat
export-markdown = Export to Markdown
export-json = Export to JSON
delete-chat = Delete chat
settings = Settings
manage-models = Manage models
manage-servers = Manage servers
unload-model = Unload the model
toggle-sidebar = Show or hide the sidebar
theme = Theme
theme-system = System
theme-light = Light
theme-dark = Dark
language = Language
zoom = Zoom
zoom-in = Zoom in
zoom-out = Zoom out
zoom-reset = Actual size
open-logs = Open logs
data-folder = Data folder
palette = All commands
palette-hint = Type a command, a project or a chat

## The top bar

untitled-chat = Untitled chat
choose-model = Choose a model
getting-model = Getting a model… { $percent }%
model-none = none is chosen yet
model-remote = runs on a server
model-unloaded = loads with the next message
model-loading = loading
model-ready = loaded

## The sidebar

search-hint = Search
projects = Projects
files = Files
today = Today
yesterday = Yesterday
last-week = Previous 7 days
last-month = Previous 30 days
earlier = Earlier
actions-for = Actions for { $name }
fold = Fold { $name }
unfold = Unfold { $name }
edit-instructions = Edit project instructions
show-folder = Show in the file manager
locate-folder = Locate the folder
remove-project = Remove project

## The first run, and an empty chat

first-run-title = Welcome to LevPro
first-run-about = Get a model to begin. It runs on this computer, and your chats stay here.
recommended = Recommended for this computer
model-facts = { $size } download · { $licence } licence
download-and-start = Download and start
on-this-computer = Already on this computer
other-ways = Or bring your own
other-models = Other models
welcome-title = What shall we work on?
welcome-about = The model can read files, run code and look up documentation.
welcome-project = The model can read and edit these files. You can undo its edits.
suggest-overview = What is in this folder?
suggest-readme = Summarise the README
suggest-folder = Open a folder to work with its files
suggest-file = Attach a PDF, a document or a table
drop-here = Drop files to attach them, or a folder to open it

## The composer

message = Message
composer-hint = Ask anything
composer-hint-project = Ask about this folder. Type @ to mention a file
send = Send
stop = Stop
remove-attachment = Remove { $name }
assistant = Assistant
assistant-about = Reads, edits and runs code
planner = Planner
planner-about = Reads and plans, changes nothing
pin-server = Pin a server to this chat
server-pinned = Pinned to this chat
server-automatic = Used when needed
server-removed = Removed from this chat
context-used = Tokens in the context: { $used }
context-used-of = Tokens in the context: { $used } of { $size }
folder-moved = This project's folder is missing
folder-moved-about = Nothing is at { $path } now. If it was moved or renamed, locate it, and its chats will follow.

## The transcript

stage-queued = Waiting for another chat's reply…
stage-loading = Loading the model…
stage-searching = Searching the folder…
stage-routing = Choosing tools…
stage-starting = Starting tools…
stage-reading = Reading…
stage-writing = Writing…
seconds-left = about { $seconds } s left
minutes-left = about { $minutes } min left
reading-ahead = Preparing the model: { $left }
folder-given = From the folder
open-source = Open { $path } in its own app
thinking-now = Thinking…
reasoning = Reasoning
copy-code = Copy code
copy-reply = Copy reply
copy-message = Copy message
edit-message = Edit message
edited-message = Edited message
send-as-branch = Send as a new branch
previous-branch = Previous branch
next-branch = Next branch
show-all = Show all
show-less = Show less
continue = Continue
to-latest = Go to the latest message
reply-cut = Cut at the length limit
reply-stopped = Stopped
reply-interrupted = Interrupted
tokens-per-second = { $amount } tokens/s
tokens-in-out = Tokens read: { $read } ({ $reused } from the cache). Written: { $written }.
first-token = First token after { $time }.
image-unreadable = This image cannot be shown.
files-changed =
    { $count ->
        [one] Changed { $count } file
       *[other] Changed { $count } files
    }
files-in-folder = { $count } files
files-more = and { $count } more
files-unrecorded = Cannot be undone: { $files }
files-cut = The folder is very large, so changes deep in it may be missing here.
replacing-title = Undo its changes first?
replacing-about =
    { $count ->
        [one] The earlier reply changed { $count } file.
       *[other] The earlier reply changed { $count } files.
    }
replacing-undo = Undo them
replacing-keep = Keep them
files-restored =
    { $count ->
        [one] Restored { $count } file
       *[other] Restored { $count } files
    }
undo = Undo
redo = Redo

## Tool calls

tool-read = Read
tool-write = Write
tool-edit = Edit
tool-move = Move
tool-search = Find files
tool-create-folder = Create folder
tool-inspect = Inspect
tool-list = List files
tool-python = Run Python code
tool-shell = Run a shell script
tool-install = Install a library
tool-uninstall = Remove a library
tool-lint = Check code
tool-create-env = Set up Python
tool-env-status = Check the Python environment
tool-search-documents = Search documents
tool-query-table = Query a table
tool-chart = Draw a chart
tool-save-chart = Save a chart
tool-find-library = Find a library
tool-docs = Search documentation
tool-result = Result
tool-image = Image made by a tool
call-waiting = Waiting for you
call-cancelled = Cancelled
call-failed = Failed · { $time }
call-refused = Not allowed
call-denied = Denied
set-server-key = Set the { $name } key
save-as = Save as
save-file = Save { $name }
saved-as = Saved as { $path }
show-in-folder = Show in folder

## Approval

approval-title = { $action }?
approval-source = The server “{ $server }” is asked to run its tool “{ $tool }”.
approval-chat = This is for the chat “{ $name }”.
approval-more = Not all of it fits. Scroll to read the rest.
deny = Deny
allow-once = Allow once
allow-always = Allow always
allow-command = Always allow this command in this project
allow-always-about = “Allow always” covers all that “{ $server }” does, in every chat and project, until you revoke it in the settings.
allow-always-code = “Allow always” covers every edit and every command without the network, in every chat and project, until you revoke it in the settings.
allow-always-sandbox = “Allow always” covers running any code and installing well-known packages, in every chat and project, until you revoke it in the settings.
protection-unknown-package = “{ $package }” is not a well-known package, and you did not name it. Anyone can publish one under a free name.
protection-full = Full protection. Code works on a copy of the folder and has no network. Its changes are then applied, and can be undone.
protection-reduced = Reduced protection. Code works on a copy of the folder and has no network. Its changes are then applied, and can be undone. It can change the permissions of your files.
protection-install = This step uses the network to download a package into the sandbox.
protection-none = Not isolated. This call can do whatever its server is able to.
protection-unavailable = No isolation works on this computer, so code will not run. Install bubblewrap.
approval-many-files = Change { $count } files?
approval-files = Files
protection-many-files = Nothing has changed yet. If you allow it, Undo can take it all back.
protection-obeyed = Programs obey { $file } by themselves, so a change to it can run code or steer a model.

## Other dialogs

path = Path
path-about = Type or paste its path, browse for it, or drop it on the window.
path-no-picker = This desktop has no file picker, so type or paste the path.
path-replaces = A file that is already there is replaced.
browse = Browse…
recent-folders = Recent folders
where-is = Where is { $name } now?
attach-verb = Attach
chat-title = Title
instructions-for = Instructions for { $name }
instructions-about = The model reads them in every chat of this project. They are kept in the folder, in instructions.md or AGENTS.md.
instructions-hint = For example: keep the style of the existing code.
project-instructions = Project instructions
delete-named = Delete “{ $name }”?
remove-named = Remove the project “{ $name }”?
delete-chat-about = Its messages, all their branches, and its sandbox with every file made in this chat are deleted for good.
delete-project-chat-about = Its messages and all their branches are deleted for good, and its edits can no longer be undone. The project's files stay as they are.
remove-project-about = Its chats ({ $chats }) and its .sandbox folder are deleted for good. Nothing else in the folder is touched.
remove-model-about = Its file is deleted, which frees { $size }. Your chats stay.
open-home = Open your home folder?
open-home-about = { $path } holds your home folder. The model could read and change your personal files there. A smaller folder is safer.
open-anyway = Open anyway
endpoint = Endpoint
endpoint-title = Connect to an endpoint
endpoint-about = Any OpenAI-compatible server, such as Ollama, llama-server or vLLM. Your messages and files are sent to it.
endpoint-url = Address, ending in /v1
endpoint-model = Model
endpoint-model-hint = The first one that the server lists
endpoint-key = API key
connect = Connect

## Settings

page-general = General
page-models = Models
page-generation = Generation
page-servers = Servers
page-grants = Grants
page-agents = Agents
page-serving = Local API
serving = Lend the model to other programs
serving-about = Through OpenAI's and Anthropic's APIs, while this window is open. Your own chats go first.
port = Port
port-range = Enter a number from 0 to 65535.
serving-for-programs = Give these to the program
serving-address = Address
serving-key = Key
serving-line = Line for a terminal
serving-limits = Only programs on this computer can connect. They get the model, and none of your tools, files or chats.
copy-named = Copy: { $name }
server-key = { $name } API key
server-key-about = { $about } Its queries leave this computer. A key raises its limits.
key-hint = Paste the key
key-hint-saved = Paste another key to replace it
key-saved = A key is saved.
clear-key = Clear the key
appearance = Appearance
data-stays = Chats, models and settings are kept in { $path }. There is no telemetry.
your-models = Your models
model-file = GGUF file
runs-in = { $size } · works only while { $app } runs
found-in = { $size } · found in { $app }
in-use = In use
use-model = Use
use-named = Use { $name }
delete-model = Delete { $name }
listed-models = More models
download-named = Download { $name }
from-hub = Any repository on Hugging Face
repository = Repository
repository-hint = owner/name
look-up = Look up
no-gguf-files = This repository has no GGUF files.
fit-comfortable = Fits well
fit-tight = Tight fit
fit-too-large = Too large
resume = Resume
pull-starting = Connecting…
pull-paused = Stopped. What was downloaded is kept.
pull-waiting = Waiting for another process that is fetching { $name }
pull-downloading = Downloading { $name }
pull-retrying = Trying { $host } again in { $seconds } s
pull-verifying = Checking { $name }
pull-converting = Converting to { $name }
pull-installing = Installing { $name }
pull-fallback = The hub refused { $refused }, so { $instead } is downloaded in its place.
generation-about = Auto picks what suits the model and this computer.
thinking = Thinking
thinking-about = Better answers to hard questions, but slower. Not every model can.
folder-context = Search the folder
folder-context-about = Gives the model the parts of your files that fit each message. Auto: only a model on this computer.
lead-model = Lead the model
lead-model-about = The app takes a local model through each job, step by step. Auto: only a small one.
switched-on = On
switched-off = Off
context-size = Context size
context-size-about = How much the model sees at once. More takes more memory.
temperature = Temperature
temperature-about = Low is focused, high is varied.
top-p-about = The share of likely words to choose from.
top-k-about = The number of likely words to choose from.
number-between = Enter a number from { $low } to { $high }, or leave the field empty.
servers-about = Servers give the model its tools. Each starts when a task needs it.
server-filesystem = Files
server-filesystem-about = Reads and edits the files of the open folder.
server-sandbox = Code sandbox
server-sandbox-about = Runs Python and shell code in isolation.
server-documents = Documents
server-documents-about = Searches documents, totals and charts tables, and writes Word, Excel and PDF files.
indexing-words = Indexing the folder: { $percent }%
indexing-meaning = Indexing by meaning: { $percent }%
server-context7-about = Looks up current documentation for libraries.
server-not-installed = Not installed
server-installing = Installing…
server-disabled = Off
server-ready = Ready
server-running = Running
always-on = Always on
allowed-always = Allowed always
ask-again = Ask again
asks-first = Asks before it acts
sends-data-out = Its queries leave this computer
token-cost = Adds about { $count } tokens to the prompt
install = Install
log-of = Log of { $name }
log-empty = The log is empty.
grants-about = Servers and agents that you allowed always. They run without asking.
no-grants = No server has been allowed always.
revoke = Revoke
agent-of-chat = The agent of this chat
own-instructions = Your instructions for all chats
own-instructions-about = A project's own instructions come after these.
own-instructions-hint = For example: answer briefly.

## Added servers

add-server = Add a server
add-and-test = Add and test
edit-server = Edit the server
edit-named = Edit { $name }
save-and-test = Save and test
remove-server = Remove { $name }
remove-server-named = Remove the server “{ $name }”?
remove-server-about = Its keys, its sign-in and its grant are deleted. Your chats stay, and so does its program.
server-name = Name
server-target = Command or URL
server-target-hint = npx -y package-name, or https://example.org/mcp
server-command-about = The command runs with your rights, so add only what you trust.
server-url-about = What the model passes to its tools is sent to this address.
server-purpose = What it is for
server-purpose-hint = Optional. It helps to choose the server for a task
server-variables = Environment variables
server-headers = Headers
server-folder = Folder to run in
add-variable = Add a variable
add-header = Add a header
pair-name = Name { $number }
pair-value = Value { $number }
pair-remove = Remove line { $number }
value = Value
value-kept = Unchanged
more-options = More options
client-id = OAuth client ID
client-id-hint = Only if the server does not register apps by itself
client-secret = OAuth client secret
server-starting = Starting…
server-failed = Failed
server-needs-sign-in = Needs sign-in
test = Test
test-named = Test { $name }
testing = Testing…
test-passed = The test passed.
sign-in = Sign in
sign-out = Sign out
signing-in = Finish signing in in your browser.
copy-sign-in-link = Copy the link to the sign-in page
log = Log
tools-of = Tools of { $name }
tool-count = Tools: { $count }
import = Import
import-title = Import servers
import-installed = From other apps
import-file = From a file
import-paste = Paste text
import-text = Configuration
import-text-hint = A whole mcp.json, or a fragment from a README
import-read = Read it
import-looking = Looking…
import-about = Tick the servers that you trust. Their commands run with your rights.
import-nothing = No servers were found. The files of Claude Desktop, Cursor, VS Code and LM Studio are found by themselves; any other can be chosen or pasted.
import-skipped = Not everything could be read.
import-added = Already added
import-disabled = Stays off, as in its file
import-dropped = Not imported: { $keys }
import-from-project = It came with the project, so someone else may have written it.
import-count =
    { $count ->
        [0] Add
        [one] Add { $count } server
       *[other] Add { $count } servers
    }

## What servers offer and ask

asking-server = Asking the server…
insert = Insert
attach-from = Attach from { $server }
resource = Resource
resource-hint = Filter, or type an address
resource-template = Replace the parts in braces.
more-resources = And { $count } more. Type to narrow the list.
call-progress = Progress
question-title = “{ $server }” asks
question-form-about = Your answers go to this server. Never give it a password here.
question-link-about = Check the address before you open it.
send-answer = Send the answer
open-in-browser = Open in the browser
decline = Decline
field-missing = This is needed.
field-integer = Enter a whole number.
field-like = Enter a value such as { $example }.
field-option = Choose among the options.
field-short = Too short. The least length is { $limit }.
field-long = Too long. The greatest length is { $limit }.
field-few = Choose at least { $limit }.
field-many = Choose at most { $limit }.
field-small = The least allowed is { $limit }.
field-large = The most allowed is { $limit }.

## Code

server-code = Code
server-code-about = Searches code, finds and renames symbols, and runs a project's commands.
tool-grep = Search text
tool-outline = Outline
tool-definition = Find the definition
tool-references = Find references
tool-language-servers = Check language servers
tool-rename = Rename
tool-undo = Undo an edit
tool-redo = Redo an edit
tool-command = Run a command
tool-job = Control a job
show-place = Show this line
lines-shown = Lines { $first }–{ $last } of { $total }
mention = Mention in the message
job-running = Running
stop-job = Stop { $command }
no-output = No output yet.
language-servers = Language servers
language-servers-state = Language servers. { $language }: { $state }
language-server-stopped = Starts when needed
language-server-indexing = Indexing…
allowed-commands = Commands that run without asking
allowed-commands-about = One a line, exactly as it is run. A * at the end allows any arguments. A command that wants the network always asks.
allowed-commands-hint = For example: cargo test *
approval-language-server = Start a language server?
protection-language-server = { $command } can run this project's code. It has no network and cannot change your files.
allow-in-project = Allow in this project
protection-network = This command wants the network. It could send the project's files anywhere.
protection-command = The command has no network, and can change only this project's files. Undo takes its changes back, except in ignored folders.
protection-command-reduced = Reduced protection. The command has no network, and can change this project's files, .git included. Undo takes its changes back, except in .git and ignored folders.
protection-edit = It changes files of this project. You can undo it afterwards.

## Notices

notice-routing = Tools could not be chosen, so the chat keeps those it had. { $cause }
notice-server = The reply goes on without { $server }. { $cause }
notice-adopted = The server { $server } was found in mcp.json and kept, switched off. Switch it on in the settings, under Servers.
notice-comments-set-aside = mcp.json is written anew for each task, so your version with comments was kept as { $path }.
notice-sandbox-kept = { $path } was left in place, since it is not known to be LevPro's. Delete it yourself if you do not need it.
notice-set-aside = A damaged file was set aside as { $path }, and a new one was started.
notice-settings = The settings had a fault ({ $cause }), so they were set aside as { $path }. What could be read is kept.
notice-salvaged = The file of chats was damaged, and was set aside as { $path }. Chats that could be read from it, perhaps in part: { $chats }.
notice-instructions = The project's instructions were left out. { $cause }
notice-tools-ended = The model kept calling tools, so it was told to answer with what it has.
notice-compacted = The chat outgrew the context, so the model sees only a summary of its earliest messages ({ $turns }).
notice-results-dropped = The chat is near the end of the context, so the model no longer sees its older results.
notice-calls-skipped = A turn allows only so many calls. Not run: { $count }. Ask again to go on.
notice-runaway = The reply kept repeating itself or would not end, so it was stopped.
notice-nothing-changed = No file was changed.
notice-index-behind = Files that are not indexed yet, and were not searched: { $files }. Indexing goes on with each message.
notice-folder-too-large = The folder is very large, so only { $files } of its files are searched. Open a narrower one.
notice-not-searched = The folder was not searched. { $cause }
notice-read-in-part = { $path } is long, so the model saw only its opening and its key sentences. Attach it to have all of it read.
notice-parts = { $name } is too long for the context, so it is read in { $parts } parts.
notice-tools-refused = This endpoint's model takes no tools, so it can only chat. Choose another to work on files.
notice-parameter-refused = The endpoint refuses { $name }, so that is left out of its requests.
notice-prompt-cut = The endpoint seems to have cut the prompt to { $tokens } tokens, so the model saw only a part of it. Give its server a larger context (in Ollama, OLLAMA_CONTEXT_LENGTH).
notice-image = This model cannot see images, so { $name } was left out. Choose an endpoint whose model can.
notice-gpu = The model could not start on the GPU, so it runs on the CPU.
notice-no-answer = The model gave no answer. Ask again in other words, or choose a larger model.

## Problems

change-context = Change the context size
show-servers = Show servers
problem-no-model = There is no model yet
remedy-no-model = Download a model or connect to an endpoint.
problem-model-file = The model's file cannot be used
remedy-model-file = It is missing, damaged or unsupported. Download it again or choose another.
problem-engine = The model stopped
remedy-engine = Try again. If it happens again, choose a smaller model.
problem-endpoint = The endpoint failed
remedy-endpoint = Check that it is running, and that its address and key are right.
problem-context = The message is too long
remedy-context = Shorten it or raise the context size.
problem-folder = The folder cannot be opened
remedy-folder = Check the path, and that its drive is connected.
problem-attachment = The attachment cannot be read
remedy-attachment = Attach a text, CSV, PDF or DOCX file, or an image.
problem-server = A server failed
remedy-server = Its log is in the settings, under Servers.
problem-download = The download failed
remedy-download = Check the name, the network and the free space, then try again.
problem-undo = The files were not restored
remedy-undo = A file that was changed since is never overwritten.
problem-storage = The data folder cannot be used
remedy-storage = Check its permissions and the free space.
problem-request = That did not work
remedy-request = Check what you entered, and try again.

## Agents

other-agents = Other agents
other-agents-about = Programs that speak ACP. Chat with one, or let the local model hand it a task. An agent runs with your rights, and may send what it reads to its maker.
agents-absent = Not found on this computer: { $names }.
agent-name = Name of another agent
agent-command = Its command
agent-command-hint = Its command, such as my-agent --acp
add-agent = Add
remove-agent-named = Remove the agent “{ $name }”?
remove-agent-about = Its command, its variables and its grant are deleted. Your chats stay, and so does its program.
agent-installed = Installed
agent-logged-in = Logged in
agent-logged-out = Logged out
agent-modes = Modes: { $names }
agent-mode = Mode
agent-usage = Last session: { $used } of { $size } tokens
agent-model = Model
agent-model-of = The model of { $name }
agent-model-own = The agent's own choice
agent-model-locked = Model, locked in the settings
agent-lock = Always use this model
agent-lock-of = Lock the model of { $name }
agent-default = Gets the delegated tasks
agent-default-of = Delegate to { $name }
use-agent = Use in this chat
use-agent-named = Use { $name } in this chat
use-an-agent = Use an agent
agent-settings = Set up agents…
agent-sharing = Servers that agents get
agent-sharing-about = Sharing a server hands its keys to the agent. A change starts a new session.
agent-share-code = Read-only code tools (levpro)
agent-share-named = Share { $name }
agent-limits = Limits for agents
limit-depth = Depth of delegation (0 forbids it)
limit-processes = Agents running at once
limit-idle = Minutes that an idle one is kept
limit-silence = Seconds that one may be silent
limit-scan = Files compared for changes
agent-servers = servers: { $names }
agent-no-servers = no servers
agent-plan = Plan
plan-pending = To do
plan-in-progress = In progress
plan-completed = Done
open-child-chat = Open the agent's chat
delegated-from = Delegated from “{ $name }”
delegated-running = The task runs in the background.
delegated-files = Changed: { $names }
delegate-command-about = Send a task to an agent
delete-child-chats = The chats of its delegated tasks ({ $chats }) go with it.
server-delegate = Delegate
server-delegate-about = Hands a large task to a stronger agent, such as Cursor or opencode
server-needs-agent = Needs an agent
tool-delegate = Delegate to { $agent }
tool-read-job = Check a delegated task
tool-kill-job = Stop a delegated task
stage-starting-agent = Starting the agent…
stage-agent-working = The agent is working…
approval-agent = The agent “{ $agent }” asks for your permission.
protection-agent = Not isolated. The agent does this itself, with your rights.
protection-agent-command = The command has no network, and can change only the files of this workspace.
protection-delegate = Not isolated. The agent runs with your rights, and may send the task and your files to its maker. It does not see this chat.
notice-new-session = { $agent } starts a new session. { $cause }
notice-not-shared = The agent was not given the server { $server }. { $cause }
notice-servers-ignored = { $agent } did not start the levpro server, so it may have ignored the servers that it was given.
notice-no-model-choice = { $agent } offers no choice of model, so it uses its own.
notice-scan-cut = Only { $files } files of the folder were compared, so the list of changed files may lack some.
notice-beyond-undo = There is no copy to undo these changes from: { $files }
notice-changed-read-only = Files changed although { $agent } was only to read. Look them over, or undo the turn.
problem-agent = The agent failed
remedy-agent = Check it in the settings, under Agents.
