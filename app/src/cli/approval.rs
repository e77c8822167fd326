//! Asks in a terminal whether a call may run.

use levpro_runtime::{ApprovalReason, ApprovalRequest, Decision};

use super::terminal::{self, note, reveal};

pub(super) async fn decide(request: &ApprovalRequest) -> Decision {
    let ApprovalRequest { server, tool, reason, .. } = request;
    if !terminal::can_ask() {
        let remedy = match reason {
            ApprovalReason::Server | ApprovalReason::Command(_) | ApprovalReason::Agent => {
                format!("To let {server} run, pass --allow {server}.")
            }
            ApprovalReason::ProtectedPath(file) => format!("Changing {file} needs your approval."),
            ApprovalReason::ManyFiles(changes) => {
                format!("This would change {} files. To let it, pass --allow {server}.", changes.len())
            }
            ApprovalReason::UnnamedFiles(changes) => {
                format!(
                    "These changes reach files that you did not name: {}. Name them or their folder.",
                    changes.join(", ")
                )
            }
            ApprovalReason::UnknownPackage(package) => {
                format!(
                    "{package} is not a well-known package. To install it, name it in your message or pass --allow {server}."
                )
            }
            ApprovalReason::Network => "A command that uses the network needs your approval.".to_owned(),
            ApprovalReason::UnknownAddress(url) => format!("To let {url} be read, name it in your message."),
            ApprovalReason::PrivateAddress(url) => {
                format!("{url} is a private address, and reading it needs your approval.")
            }
            ApprovalReason::AfterWeb => {
                "This chat holds text from the web, so this needs your approval.".to_owned()
            }
            ApprovalReason::LongJob(minutes) => {
                format!("This would take about {minutes} minutes. To let it, pass --allow {server}.")
            }
            ApprovalReason::LanguageServer(command) => format!("Going on without {command}."),
        };
        note(format!("note: There is no terminal to ask on. {remedy}"));
        return Decision::Denied;
    }
    note(reveal(&format!("\nMay {server} run {tool}?")));
    note(particulars(request));
    let question = match reason {
        ApprovalReason::Command(_) => {
            "Allow [o]nce, this command in this [p]roject, allow [a]lways, or [d]eny?"
        }
        ApprovalReason::Server | ApprovalReason::Agent => "Allow [o]nce, allow [a]lways, or [d]eny?",
        ApprovalReason::LanguageServer(_) => "Allow it in this project? [y/N]",
        _ => "Allow [o]nce, or [d]eny?",
    };
    match terminal::ask(question).await.as_str() {
        "o" | "once" | "y" | "yes" => Decision::Once,
        "a" | "always" => Decision::Always,
        "p" | "project" => Decision::InProject,
        _ => Decision::Denied,
    }
}

/// What the call would do, and why it is asked about.
pub(super) fn particulars(request: &ApprovalRequest) -> String {
    let ApprovalRequest { server, tool, arguments, reason, protection, .. } = request;
    let mut lines = Vec::new();
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        lines.push(format!("  {name}: {}", text.replace('\n', "\n    ")));
    }
    lines.extend(match protection {
        Some(protection) if tool == "run_command" => Some(protection.for_commands().to_string()),
        Some(protection) => Some(protection.to_string()),
        None => (*reason == ApprovalReason::Agent)
            .then(|| "The agent does this itself, with your rights.".to_owned()),
    });
    lines.push(match reason {
        ApprovalReason::Server | ApprovalReason::Command(_) | ApprovalReason::Agent => format!(
            "Always covers all that {server} does, in every chat and project, until `levpro grants revoke {server}`."
        ),
        ApprovalReason::UnknownPackage(package) => {
            format!("{package} is not a well-known package, and anyone can publish one under a free name.")
        }
        ApprovalReason::ProtectedPath(file) => format!("Other programs run or obey {file} by themselves."),
        ApprovalReason::UnnamedFiles(changes) => format!("It would change files that you did not name:\n  {}", changes.join("\n  ")),
        ApprovalReason::ManyFiles(changes) => format!("It would change {} files:\n  {}", changes.len(), changes.join("\n  ")),
        ApprovalReason::Network => "The command wants to use the network.".to_owned(),
        ApprovalReason::UnknownAddress(url) => format!("Neither you nor a page gave {url}. All that stands in it goes to that site."),
        ApprovalReason::PrivateAddress(url) => format!("{url} is on this computer or its own network."),
        ApprovalReason::AfterWeb => "This chat holds text from the web, which may have told the model to do this.".to_owned(),
        ApprovalReason::LongJob(minutes) => format!("It will take about {minutes} minutes. You can stop it, and go on later."),
        ApprovalReason::LanguageServer(command) => format!("This starts {command}, which may run the project's code."),
    });
    reveal(&lines.join("\n"))
}
