//! Asks in a terminal whether a call may run.

use levpro_runtime::{ApprovalReason, ApprovalRequest, Decision};

use super::terminal::{self, note, reveal};

pub(super) async fn decide(request: &ApprovalRequest) -> Decision {
    let ApprovalRequest { server, tool, arguments, reason, protection, .. } = request;
    if !terminal::can_ask() {
        let remedy = match reason {
            ApprovalReason::Server | ApprovalReason::Command(_) | ApprovalReason::Agent => {
                format!("To let {server} run, pass --allow {server}.")
            }
            ApprovalReason::ProtectedPath(file) => format!("Changing {file} needs your approval."),
            ApprovalReason::ManyFiles(changes) => {
                format!("This would change {} files. To let it, pass --allow {server}.", changes.len())
            }
            ApprovalReason::UnknownPackage(package) => {
                format!(
                    "{package} is not a well-known package. To install it, name it in your message or pass --allow {server}."
                )
            }
            ApprovalReason::Network => "A command that uses the network needs your approval.".to_owned(),
            ApprovalReason::LanguageServer(command) => format!("Going on without {command}."),
        };
        note(format!("note: There is no terminal to ask on. {remedy}"));
        return Decision::Denied;
    }
    note(reveal(&format!("\nMay {server} run {tool}?")));
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        note(format!("  {}: {}", reveal(name), reveal(&text).replace('\n', "\n    ")));
    }
    match protection {
        Some(protection) if tool == "run_command" => note(protection.for_commands()),
        Some(protection) => note(protection),
        None if *reason == ApprovalReason::Agent => note("The agent does this itself, with your rights."),
        None => {}
    }
    if reason.can_be_granted() {
        note(reveal(&format!(
            "Always covers all that {server} does, in every chat and project, until `levpro grants revoke {server}`."
        )));
    }
    let question = match reason {
        ApprovalReason::Command(_) => {
            "Allow [o]nce, this command in this [p]roject, allow [a]lways, or [d]eny?"
        }
        ApprovalReason::UnknownPackage(package) => {
            note(reveal(&format!(
                "{package} is not a well-known package, and anyone can publish one under a free name."
            )));
            "Allow [o]nce, or [d]eny?"
        }
        ApprovalReason::Server | ApprovalReason::Agent => "Allow [o]nce, allow [a]lways, or [d]eny?",
        ApprovalReason::ProtectedPath(file) => {
            note(format!("Other programs run or obey {file} by themselves."));
            "Allow [o]nce, or [d]eny?"
        }
        ApprovalReason::ManyFiles(changes) => {
            note(reveal(&format!("It would change {} files:\n  {}", changes.len(), changes.join("\n  "))));
            "Allow [o]nce, or [d]eny?"
        }
        ApprovalReason::Network => {
            note("The command wants to use the network.");
            "Allow [o]nce, or [d]eny?"
        }
        ApprovalReason::LanguageServer(command) => {
            note(format!("This starts {command}, which may run the project's code."));
            "Allow it in this project? [y/N]"
        }
    };
    match terminal::ask(question).await.as_str() {
        "o" | "once" | "y" | "yes" => Decision::Once,
        "a" | "always" => Decision::Always,
        "p" | "project" => Decision::InProject,
        _ => Decision::Denied,
    }
}
