//! `levpro mcp`: a bundled server on standard input and output.

use std::path::PathBuf;
use std::process::ExitCode;

use levpro_servers::{code, code_sandbox, documents, filesystem};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    server: Server,
}

#[derive(Debug, clap::Subcommand)]
enum Server {
    /// Read and change the files under one folder
    Filesystem {
        /// The only folder that the tools can reach
        root: PathBuf,
    },
    /// Search documents, query and chart tables, and write Word, Excel and PDF files
    Documents {
        /// The only folder that the tools can reach
        root: PathBuf,
        /// Leave the making of vectors to `levpro index`
        #[arg(long)]
        no_embedding: bool,
    },
    /// Run Python and shell code in a jail
    CodeSandbox {
        /// A folder that the code may read
        #[arg(long, value_name = "DIR")]
        workspace: Option<PathBuf>,
    },
    /// Search, navigate and edit a code base, and run its commands in a jail
    Code {
        /// The project's folder
        root: PathBuf,
        /// Offer only the tools that change nothing
        #[arg(long)]
        read_only: bool,
        /// Start no language server; symbols are then found by text search
        #[arg(long)]
        no_language_servers: bool,
        /// Makes this file on starting, so that the host can tell whether an agent did start the server
        #[arg(long, hide = true)]
        mark: Option<PathBuf>,
    },
}

/// Starts its own async runtime, so it must not be called from within one.
pub(crate) fn run(args: Args) -> ExitCode {
    let served = match args.server {
        Server::Filesystem { root } => filesystem::serve(&root),
        Server::Documents { root, no_embedding } => documents::serve(&root, !no_embedding),
        Server::CodeSandbox { workspace } => code_sandbox::serve(workspace.as_deref()),
        Server::Code { root, read_only, no_language_servers, mark } => {
            // The server is of use even if the host never learns of it.
            let _ = mark.map(std::fs::File::create_new);
            code::serve(&root, code::Options { read_only, language_servers: !no_language_servers })
        }
    };
    match served {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
